"""When two cells say the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable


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


def commonest(answers: Iterable[str]) -> list[tuple[str, int]]:
    """Typed answers in their commonest spellings, by falling count and then as they came."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        spellings[_gist(answer)][answer] += 1
    ranked = sorted(spellings.values(), key=Counter.total, reverse=True)
    return [(same.most_common(1)[0][0], same.total()) for same in ranked]


def _gist(text: str) -> str:
    """Equal for answers that differ in case, spacing, their last mark or quotation marks."""
    found = re.fullmatch(r"[\"“„«]([^\"“”„«»]+)[\"”“»]\.?", text)
    return fold((found[1] if found else text).rstrip(".!。")) or text


def free_heading(heading: str, prefix: str, taken: Iterable[str]) -> str:
    """With the prefix before it, as often as it takes to be none of the others."""
    keys = set(map(heading_key, taken))
    while heading_key(heading) in keys:
        heading = prefix + heading
    return heading
