from django.apps import AppConfig


class TropelabConfig(AppConfig):
    name = "tropelab"

    def ready(self) -> None:
        from tropelab.database import watch_connections

        watch_connections()
