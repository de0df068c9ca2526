"""What becomes of a draft's uploaded candidates when its items or uploads change."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product

from tropelab.errors import counted, listing, quote
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.items import ItemRow
from tropelab.tables.text import fold

ALIKE = 0.8  # The share of characters that a correction leaves as they were, at least.
MOST_PAIRS = 2500
LONG_TEXT = 500  # Characters. Longer texts are compared word by word, which is far quicker.


def respellings(before: Sequence[ItemRow], after: Sequence[ItemRow]) -> dict[str, str]:
    """For each item that was corrected rather than removed, its new text by its old one."""
    old, new = ({fold(item.text): item.text for item in items} for items in (before, after))
    found = {text: new[key] for key, text in old.items() if new.get(key, text) != text}
    gone, added = [key for key in old if key not in new], [key for key in new if key not in old]
    # After many changes at once, the items are taken to have kept their order.
    is_few = len(gone) * len(added) <= MOST_PAIRS
    pairs = product(gone, added) if is_few else zip(gone, added, strict=False)
    paired: set[str] = set()
    for likeness, was, now in sorted(((_likeness(*pair), *pair) for pair in pairs), reverse=True):
        if likeness >= ALIKE and paired.isdisjoint((was, now)):
            found[old[was]] = new[now]
            paired |= {was, now}
    return found


def _likeness(first: str, second: str) -> float:
    if max(len(first), len(second)) > LONG_TEXT:
        return SequenceMatcher(None, first.split(), second.split()).ratio()
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def carried_over(
    earlier: Sequence[CandidateRow],
    respelled: dict[str, str],
    items: Sequence[ItemRow],
    uploaded: Sequence[CandidateRow],
    per_system: int,
) -> tuple[list[CandidateRow], list[str]]:
    """The earlier candidates that stay beside the `uploaded` ones, and notes on all the others."""
    texts, replaced = {item.text for item in items}, {fold(row.system) for row in uploaded}
    renewed = {(row.item, fold(row.system)) for row in uploaded}
    kept, counts = [], Counter[tuple[str, str]]()
    lost: dict[str, list[str]] = defaultdict(list)  # Their items, by the reason.
    for old in earlier:
        row = old._replace(item=respelled.get(old.item, old.item))
        counts[row.item, row.system] += 1
        if (row.item, fold(row.system)) in renewed:
            why = "that the new upload replaces"
        elif row.item not in texts:
            why = "of items that are no longer listed"
        elif fold(row.system) in replaced:
            why = f"of {row.system}, whose new upload lacks these items"
        elif counts[row.item, row.system] > per_system:
            why = f"beyond a system's best {per_system}"
        else:
            kept.append(row)
            continue
        if row.text:
            lost[why].append(row.item)
    notes = [
        f"Removed {counted(len(of), 'uploaded candidate')} {why}: {listing(dict.fromkeys(of), 5)}."
        for why, of in lost.items()
    ]
    keeping = {row.item for row in kept}
    if moved := [(old, new) for old, new in respelled.items() if new in keeping]:
        told = ", ".join(f"{quote(old)} is now {quote(new)}" for old, new in moved[:5])
        more = f", and {len(moved) - 5:,} more" if len(moved) > 5 else ""
        notes.append(f"Corrected items keep their uploaded candidates: {told}{more}.")
    return kept, notes
