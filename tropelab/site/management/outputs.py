"""A command replaces only a file that it wrote itself, about the same thing, and nobody edited.

A table's looks cannot tell: an export may have become a study's input, or been annotated. So the
cache keeps a seal for each file, which is a hash of its bytes, and its subject.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tropelab import home
from tropelab.errors import UserError
lazy from tropelab.systems.backends.cache import digest


@contextmanager
def own_file(path: Path, subject: str) -> Iterator[None]:
    """Around the writing of `path`. `subject` is what it holds, such as "the ratings of X"."""
    require_replaceable(path, subject)
    target = Path(os.path.realpath(path))
    yield
    if target.is_file():  # And not a pipe.
        seal = _seal(target, subject)
        with home.writing_to(kept := _kept_at(target)):
            kept.write_text(seal)


def require_replaceable(path: Path, subject: str) -> None:
    if not (os.path.isfile(path) and path.stat().st_size):
        return
    kept = _kept_at(path)
    if not (kept.exists() and kept.read_text() == _seal(path, subject)):
        raise UserError(
            f"{path} is not replaced, as it is not known to be an unedited earlier version of "
            f"{subject}; name another file with --out, or delete that one"
        )


def _kept_at(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return home.folder("cache", "seals") / name


def _seal(path: Path, subject: str) -> str:
    return f"{digest(path)} {subject}"
