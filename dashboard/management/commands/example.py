import shutil
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.examples import EXAMPLES
from tropelab.site.management import base


class Command(base.Command):
    help = "Copy an example study, with its tables, into a new folder."

    def add_arguments(self, parser: CommandParser) -> None:
        names = sorted(path.parent.name for path in EXAMPLES.glob("*/study.toml"))
        parser.add_argument("name", choices=names)
        parser.add_argument("folder", nargs="?", type=Path, help="default: the example's name")

    def handle(self, *, name: str, folder: Path | None, **options: Any) -> None:
        folder = folder or Path(name)
        try:
            shutil.copytree(EXAMPLES / name, folder, copy_function=shutil.copyfile)
        except FileExistsError:
            raise UserError(f"{folder} exists already; name a new folder") from None
        self.say(f"Next: tropelab load_study {folder / 'study.toml'}")
