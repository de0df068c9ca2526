"""What texts and runs of tokens have in common."""

from collections.abc import Sequence


def common_start[S: (str, tuple[int, ...])](texts: Sequence[S]) -> S:
    """Whatever the first and the last in sorted order share, all do."""
    first, last = min(texts), max(texts)
    for place, part in enumerate(first):
        if part != last[place]:
            return first[:place]
    return first
