from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "tropelab.site"

    def ready(self) -> None:
        from tropelab.site.database import watch_connections

        watch_connections()
