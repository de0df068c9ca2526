"""Rows from JSON Lines, or from a JSON list of records."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from tropelab.errors import UserError, quote
from tropelab.tables.formats.rows import MAX_COLUMNS, Nested

SUFFIXES = (".json", ".jsonl", ".ndjson")
OPENING = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:')
NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # JSON can spell these, and no database stores them.
MAX_CELLS = 50_000_000


def as_rows(name: str, text: str) -> list[tuple[int, list[str]]]:
    """The keys as row 0, then each record under its line's number or its place in the list."""
    numbered = list(_records(name, text))
    keys: dict[str, None] = {}
    for number, record in numbered:
        if not isinstance(record, dict):
            raise UserError(f'{name}, row {number}: this is not a record, like {{"item": "..."}}')
        keys |= dict.fromkeys(record)
        if len(keys) > MAX_COLUMNS or len(keys) * len(numbered) > MAX_CELLS:
            raise UserError(
                f"{name} has more than the limit of {MAX_COLUMNS:,} keys or {MAX_CELLS:,} cells"
            )
    rows = [(0, [_cell_text(key) for key in keys])]
    rows += [(n, [_cell_text(record.get(key)) for key in keys]) for n, record in numbered]
    for number, cells in rows:
        if NOT_TEXT.search("".join(cells)):
            raise UserError(f"{name}, row {number}: it holds a NUL or half of a character")
    return rows


def _records(name: str, text: str) -> Iterator[tuple[int, Any]]:
    if text.lstrip().startswith("["):
        yield from enumerate(_parse(name, text, 1), 1)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, _parse(name, line, number)


def _parse(name: str, text: str, first_line: int) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{name}, line {first_line + error.lineno - 1}: this is not valid JSON ({error.msg}); "
            "the file must be a list of records, or have one record a line"
        ) from None
    except ValueError as error:
        raise UserError(f"{name}: {error}") from None
    except RecursionError:
        raise UserError(f"{name} is nested too deeply") from None


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    for key, value in pairs:
        if record[key] != value:
            raise ValueError(f"a record has two values for {quote(key)}")
    return record


# Numbers keep their spelling, as in any other table. NaN is how Python writes an empty cell.
DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=_record,
)


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict):
        return Nested(json.dumps(value, ensure_ascii=False))
    text = value if isinstance(value, str) else json.dumps(value)
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")
