"""Parses GloVe and word2vec text files: plain, gzipped or zipped."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tropelab.errors import UserError, listing, quote

MAX_LINE = 2**18
MAX_EMPTY_LINES = 1000
MAX_WORDS = 10**7
MAX_NUMBERS = 2**31  # 8 GB once parsed, or seven million words of 300 dimensions.
CHARACTERS_AT_ONCE = 2**23
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
UNREADABLE = re.compile(
    r"[\udc80-\udcff]"
)  # What "surrogateescape" makes of bytes that are not UTF-8.

Line = tuple[int, str]


def read_vectors(path: Path) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """Words and their vectors, some thousands at a time.

    word2vec cuts long words in the middle of a character. Such a word matches UNREADABLE.
    """
    try:
        with io.TextIOWrapper(_open(path), "utf-8-sig", "surrogateescape") as file:
            yield from _blocks(path.name, _lines(path.name, file))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{path.name} is damaged or incomplete: {error}") from error


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    if path.suffix.lower() == ".gz":
        return gzip.open(path)
    if path.suffix.lower() != ".zip":
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) > 1:  # GloVe's archives hold one file for each size; the paper used 300.
            names = [n for n in names if ".300d." in n] or names
        if len(names) != 1:
            raise UserError(f"{path.name} holds {listing(names) or 'nothing'}; unpack one file")
        return archive.open(names[0])


def _lines(name: str, file: IO[str]) -> Iterator[Line]:
    last = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise _bad_line(name, (number, line), f"longer than {MAX_LINE:,} characters")
        if number > last + MAX_EMPTY_LINES:
            raise UserError(f"{name}, line {number}: more than {MAX_EMPTY_LINES:,} empty lines")
        if line := line.replace("\t", " ").strip(" \n"):
            last = number
            yield number, line


def _blocks(name: str, lines: Iterator[Line]) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    first = next(lines, None)
    promised = None
    if first and (header := re.fullmatch(r"(\d{1,12}) +\d+", first[1])):  # word2vec's sizes
        promised, first = int(header[1]), next(lines, None)
    if first is None:
        raise UserError(f"{name} holds no vectors")
    dimensions = len(first[1].partition(" ")[2].split())
    if dimensions < 2:
        raise _bad_line(name, first, "expected a word and then its numbers")
    lines = chain([first], lines)
    count = 0
    while block := list(islice(lines, CHARACTERS_AT_ONCE // (10 * dimensions) + 1)):
        count += len(block)
        if count > MAX_WORDS or count * dimensions > MAX_NUMBERS:
            raise UserError(f"{name} holds over {MAX_WORDS:,} words or {MAX_NUMBERS:,} numbers")
        words, rests = zip(*(_split(line, dimensions) for _, line in block), strict=True)
        vectors = _numbers(rests, dimensions)
        if vectors is None:
            at = next(i for i, rest in enumerate(rests) if _numbers((rest,), dimensions) is None)
            problem = f"{quote(words[at])} is not followed by {dimensions} finite numbers"
            raise _bad_line(name, block[at], problem)
        yield [unicodedata.normalize("NFC", word) for word in words], vectors
    if promised is not None and count < promised:
        raise UserError(f"{name} promises {promised:,} words but ends after {count:,}")


def _bad_line(name: str, line: Line, problem: str) -> UserError:
    number, text = line
    if UNREADABLE.search(text) or "\0" in text:
        problem = "this is not UTF-8 text; save binary vectors as text, in UTF-8"
    return UserError(f"{name}, line {number}: {problem}")


def _split(line: str, dimensions: int) -> tuple[str, str]:
    word, _, rest = line.partition(" ")
    if rest.count(" ") >= dimensions:  # A few of GloVe's words, such as ". . .", hold spaces.
        longer, *numbers = line.rsplit(maxsplit=dimensions)
        if not any(NUMBER.fullmatch(part) for part in longer.split()[1:]):
            return longer, " ".join(numbers)
    return word, rest


def _numbers(rows: tuple[str, ...], dimensions: int) -> NDArray[np.float32] | None:
    if not all(row.strip() for row in rows):
        return None
    try:
        vectors = np.loadtxt(rows, dtype=np.float32, comments=None, ndmin=2)
    except ValueError:
        return None
    whole = vectors.shape == (len(rows), dimensions) and np.isfinite(vectors).all()
    return vectors if whole else None
