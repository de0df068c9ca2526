from typing import Any

from tropelab.site.management import base
lazy from tropelab.site.moving import move_to_postgres


class Command(base.Command):
    help = "Move everything from the SQLite database into the empty one that DATABASE_URL names."

    def handle(self, **options: Any) -> None:
        self.say(
            f"Studies in PostgreSQL: {move_to_postgres()}. The SQLite database has been emptied.",
            "Keep DATABASE_URL set from now on.",
        )
