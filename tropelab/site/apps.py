from django.apps import AppConfig

lazy from tropelab.site.database import watch_connections


class SiteConfig(AppConfig):
    name = "tropelab.site"

    def ready(self) -> None:
        watch_connections()
