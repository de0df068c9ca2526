"""What becomes of a draft's columns and uploaded candidates when its items or uploads change."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from tropelab.errors import counted, listing, quote
from tropelab.tables.candidates import OF_ITEMS, CandidateRow
from tropelab.tables.items import ItemRow
from tropelab.tables.text import fold

ALIKE = 0.65  # The share of letters that a corrected word keeps, at least.
MOST_CORRECTIONS = 3
SHORT_WORD = 3  # Letters. One such as "the" may be put in or taken out.
MOST_PAIRS = 2500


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


def _changes(first: str, second: str) -> list[tuple[str, str]]:
    """The runs of words that differ."""
    before, after = first.split(), second.split()
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [
        (" ".join(before[start:end]), " ".join(after[new_start:new_end]))
        for kind, start, end, new_start, new_end in steps
        if kind != "equal"
    ]


def _likeness(first: str, second: str) -> float:
    """That of the least alike change. What two items share, such as a prompt, says nothing."""
    changes = _changes(first, second)
    if len(changes) > MOST_CORRECTIONS:
        return 0
    return min(_likeness_of_words(*change) for change in changes)


def _likeness_of_words(was: str, now: str) -> float:
    if (
        re.findall(r"\d+", was) != re.findall(r"\d+", now)
        or max(len(was.split()), len(now.split())) > 2
    ):
        return 0
    if not (was and now):
        return ALIKE if len(was + now) <= SHORT_WORD else 0
    return SequenceMatcher(None, was, now).ratio()


def _told(old: str, new: str) -> str:
    """A long item is told by the words that changed, since its beginning may not show them."""
    if max(len(old), len(new)) > 60 and (changes := _changes(old, new)):
        return f"{quote(changes[0][0])} is now {quote(changes[0][1])} in {quote(new)}"
    return f"{quote(old)} is now {quote(new)}"


def described_by(
    items: Sequence[ItemRow], upload: Sequence[ItemRow]
) -> tuple[list[ItemRow], list[str]]:
    """The items with the context, group and condition that an upload of candidates gives them."""
    given, counts = {fold(item.text): item for item in upload}, Counter(item.text for item in items)
    described, changed = [], []
    for item in items:
        theirs = given.get(fold(item.text), item) if counts[item.text] == 1 else item
        cells = {key: getattr(theirs, key) or getattr(item, key) for key in OF_ITEMS}
        described.append(replace(item, **cells))
        if described[-1] != item:
            changed.append(item.text)
    note = f"The upload changes the context, group or condition of {listing(changed, 5)}."
    return described, [note] if changed else []


def lost_columns(
    before: Sequence[ItemRow], respelled: dict[str, str], after: Sequence[ItemRow]
) -> list[str]:
    """A note on the cells that items no longer have, though they stay."""
    now: dict[str, set[str]] = defaultdict(set)
    for item in after:
        now[item.text] |= _filled(item)
    lost = {
        text: _filled(item) - now[text]
        for item in before
        if (text := respelled.get(item.text, item.text)) in now and _filled(item) - now[text]
    }
    columns = listing(sorted(set().union(*lost.values())))
    return [f"Removed what {listing(lost, 5)} had in the columns {columns}."] if lost else []


def _filled(item: ItemRow) -> set[str]:
    own = {key for key, cell in vars(item).items() if cell and key not in ("text", "carried")}
    return own | {heading for heading, _ in item.carried}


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
        told = ", ".join(_told(old, new) for old, new in moved[:5])
        more = f", and {len(moved) - 5:,} more" if len(moved) > 5 else ""
        notes.append(f"Corrected items keep their uploaded candidates: {told}{more}.")
    return kept, notes
