"""Work on large files that is done once."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from tropelab import home
from tropelab.errors import UserError
from tropelab.tables.write import replacing

REMEMBER_ABOVE_BYTES = 2**22


def digest(path: Path) -> str:
    """The SHA-256 of a file, or of a folder's files. A large file is read only if it changed."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file())
        return hashlib.sha256(repr([(f.name, digest(f)) for f in files]).encode()).hexdigest()
    try:
        stat = path.stat()
        stamp = (path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        memo = home.folder("cache", "digests") / hashlib.sha256(repr(stamp).encode()).hexdigest()
        if memo.exists():
            return memo.read_text()
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    if stat.st_size > REMEMBER_ABOVE_BYTES:
        with replacing(memo) as draft:
            draft.write(found.encode())
    return found


def built(key: str, build: Callable[[Path], None]) -> Path:
    """The cache folder `key`. The first process to want it fills it, and the others wait."""
    folder = home.folder("cache") / key
    with home.writing_to(folder), FileLock(folder.with_name(f"{key}.lock")):
        if not folder.exists():
            draft = folder.with_name(f"{key}.part")
            draft.mkdir(exist_ok=True)
            try:
                build(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder
