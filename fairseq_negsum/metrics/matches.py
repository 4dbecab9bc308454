"""How much two bags of words or n-grams share."""

from collections import Counter
from collections.abc import Iterable, Sequence


def clipped_matches(hypothesis: Iterable[object], reference: Sequence[object]) -> int:
    """Each item counts as often as it stands in both. `Counter`'s own `&` would loop in Python."""
    distinct = set(reference)
    if len(distinct) == len(reference):
        return len(distinct.intersection(hypothesis))
    own, wanted = Counter(filter(distinct.__contains__, hypothesis)), Counter(reference)
    return sum(map(min, own.values(), map(wanted.__getitem__, own)))
