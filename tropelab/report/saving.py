"""Puts a report's files into a folder. They replace only an unedited version of themselves."""

import hashlib
import json
import os
import secrets
import shutil
from itertools import count
from pathlib import Path
from typing import Any

from tropelab.errors import UserError

SUMMARY = "results.json"

Files = dict[str, bytes]  # By their paths within the folder. The summary is first, the page last.


def save(files: Files, folder: Path | None, name: str, source: Path | None = None) -> Path:
    """Without a folder, into reports/`name` or, if that is taken, `name`-2, `name`-3 and so on.

    `source` is the file that was analysed.
    """
    if folder is None:
        numbered = (Path("reports", f"{name}-{n}" if n > 1 else name) for n in count(1))
        folder = next(each for each in numbered if not _obstacle(files, each, source))
    if obstacle := _obstacle(files, folder, source):
        raise UserError(f"the report would replace {obstacle}; choose another folder")
    is_new = not os.path.lexists(folder)
    draft = (folder.parent if is_new else folder) / f".report-{secrets.token_hex(4)}"
    try:
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
        if is_new:
            draft.rename(folder)
        else:
            _move_in(files, draft, folder)
    except OSError as error:
        raise UserError(f"cannot write {folder}: {error.strerror}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _move_in(files: Files, draft: Path, folder: Path) -> None:
    """The folder may hold the user's own files, so it stays.

    The old report goes first, page first, so that two are never mixed and a page is never alone.
    """
    earlier = _summary(folder)
    figures = [f"figures/{Path(name).name}" for name in earlier.get("figures", [])]
    others = [Path(name).name for name in earlier.get("sha256", {}) if "/" not in name]
    for name in [*reversed(files), *figures, *others]:
        if name != SUMMARY:
            (folder / name).unlink(missing_ok=True)
    for name in files:
        (folder / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(folder / name)


def _obstacle(files: Files, folder: Path, source: Path | None) -> str:
    """What would be lost by saving here."""
    if source and source.resolve() in ((folder / name).resolve() for name in files):
        return str(source)
    earlier = _summary(folder)
    if earlier.get("subject") == json.loads(files[SUMMARY])["subject"]:
        hashes = earlier.get("sha256", {})
        edited = (name for name in hashes if _is_edited(folder / name, hashes[name]))
        return next((f"{folder / name}, which has been edited" for name in edited), "")
    if "analyses" in earlier:
        return f"a different one in {folder}"
    return next((str(folder / name) for name in files if os.path.lexists(folder / name)), "")


def _is_edited(path: Path, written: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() != written


def _summary(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
