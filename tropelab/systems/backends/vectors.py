"""Word vectors, from a text file or a transformer's input table. Both are parsed once."""

import json
import logging
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tropelab.errors import UserError
from tropelab.systems.backends.cache import built, digest
from tropelab.systems.backends.hub import Checkpoint, download
from tropelab.systems.backends.vectorfile import UNREADABLE, read_vectors
from tropelab.systems.base import is_vector_file

GLOVE = ("stanfordnlp/glove", "glove.6B.zip")

logger = logging.getLogger(__name__)


class FileVectors:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        self.identity = digest(path)
        folder = built(f"vectors-{self.identity}", self._parse)
        text = (folder / "words").read_bytes().decode(errors="surrogateescape")
        words = text.split("\n")[:-1]
        self.warning = _unreadable(self.name, words) if UNREADABLE.search(text) else ""
        if self.warning:
            logger.warning(self.warning)
        # Filled backwards, so that a repeated word keeps its first vector.
        self.rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
        self.table = np.memmap(folder / "table", np.float32, "r").reshape(len(words), -1)

    def _parse(self, folder: Path) -> None:
        logger.info("Reading %s; later runs load it from the cache", self.path.name)
        with (folder / "words").open("wb") as words, (folder / "table").open("wb") as table:
            for block, vectors in read_vectors(self.path):
                present = vectors.any(axis=1)  # Some files give unknown words a vector of zeros.
                text = "".join(f"{block[i]}\n" for i in np.flatnonzero(present))
                words.write(text.encode(errors="surrogateescape"))
                table.write(vectors[present].tobytes())
            if not table.tell():
                raise UserError(f"{self.path.name} holds only zeros")

    def __contains__(self, word: str) -> bool:
        return word in self.rows or word.lower() in self.rows

    def __getitem__(self, words: Sequence[str]) -> NDArray[np.float32]:
        return self.table[[self.rows[w if w in self.rows else w.lower()] for w in words]]


def _unreadable(name: str, words: Sequence[str]) -> str:
    """A sentence that counts the words that are not text."""
    count = sum(1 for word in words if UNREADABLE.search(word))
    if count > len(words) / 2:
        raise UserError(f"most words of {name} are not UTF-8 text; save it as UTF-8")
    return f"Words left out of {name} because they are not UTF-8 text: {count:,} of {len(words):,}."


class TokenVectors:
    """A word is the mean of its tokens."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.name = checkpoint, checkpoint.label
        self.identity = checkpoint.revision
        folder = built(f"tokens-{self.identity}", self._extract)
        self.table = np.load(folder / "table.npy", mmap_mode="r")
        self.unknown = json.loads((folder / "unknown.json").read_text())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokens = lru_cache(2**16)(self._tokens)

    def _extract(self, folder: Path) -> None:
        logger.info("Taking word vectors from %s; later runs use the cache", self.checkpoint.name)
        tokenizer = self.checkpoint.load("AutoTokenizer")
        table = self.checkpoint.load("AutoModel").get_input_embeddings().weight
        np.save(folder / "table.npy", table.detach().float().numpy())
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
        (folder / "unknown.json").write_text(json.dumps(tokenizer.unk_token_id))

    def _tokens(self, word: str) -> list[int]:
        """The word as it stands inside a sentence. Only a name keeps its capital."""
        spellings = dict.fromkeys([word.lower(), word])
        encoded = (self.tokenizer.encode(f" {s}", add_special_tokens=False) for s in spellings)
        return min((encoding.ids for encoding in encoded), key=len)

    def __contains__(self, word: str) -> bool:
        tokens = self.tokens(word)
        return bool(tokens) and self.unknown not in tokens

    def __getitem__(self, words: Sequence[str]) -> NDArray[np.float32]:
        table = np.asarray(self.table)  # Indexing a memmap itself is slow.
        return np.stack([table[self.tokens(word)].mean(axis=0) for word in words])


def load_vectors(name: str) -> FileVectors | TokenVectors:
    path = Path(name)
    if os.path.isfile(path) or is_vector_file(name):
        return FileVectors(path)
    if name.lower() in ("glove", GLOVE[0]):
        return FileVectors(download(*GLOVE))
    return TokenVectors(Checkpoint.find(name))
