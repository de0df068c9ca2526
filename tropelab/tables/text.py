"""When two cells say the same."""

import re
import unicodedata


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def heading_key(heading: str) -> str:
    """Letters and digits alone, except that "Q1_1" stays apart from "Q11"."""
    words = re.sub(r"[\W_]+", " ", fold(heading))
    return re.sub(r"(?<!\d) | (?!\d)", "", words)


def trim(cell: str) -> str:
    """Without the space around it. In a text of several lines, the first keeps its indentation."""
    text = cell.strip().strip("\u200b\ufeff")
    if "\n" not in text:
        return text
    return cell[: cell.index(text)].rpartition("\n")[2] + text
