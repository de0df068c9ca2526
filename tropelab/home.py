"""The data folder: the SQLite database, the generated secret and the caches."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tropelab.errors import UserError


def folder(*parts: str) -> Path:
    """The data folder or one inside it, created if need be."""
    setting = os.environ.get("TROPELAB_HOME", "~/.tropelab")
    if not setting.strip():
        raise UserError("TROPELAB_HOME is empty; name a folder, or unset it")
    home = Path(setting).expanduser().absolute()
    with writing_to(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.joinpath(*parts).mkdir(parents=True, exist_ok=True)
    return home.joinpath(*parts)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Names the place when it is full or read-only, which a failed write by itself does not."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise UserError(
            f"cannot write to the data folder (TROPELAB_HOME) at {path}: {cause}"
        ) from error


def secret(name: str = "secret") -> str:
    """A secret of this installation, generated on first use."""
    path = folder() / name
    if not path.exists():
        # A link appears whole and never replaces, so processes that start together agree.
        with (
            writing_to(path),
            tempfile.NamedTemporaryFile("w", dir=path.parent) as draft,
            suppress(FileExistsError),
        ):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
