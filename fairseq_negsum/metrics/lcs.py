"""What ROUGE counts: clipped matches, and the summary-level LCS of section 3.2 of Lin (2004)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from rapidfuzz.distance import LCSseq


def union_lcs(hypothesis: list[list[str]], reference: list[list[str]]) -> int:
    """Of two lists of sentences. A word of the hypothesis counts at most once."""
    if len(hypothesis) == len(reference) == 1:
        return LCSseq.similarity(hypothesis[0], reference[0])
    tables = [(_columns(sentence), len(sentence)) for sentence in hypothesis]
    words = set(chain.from_iterable(hypothesis))
    matched: list[str] = []
    for sentence in reference:
        shared = list(filter(words.__contains__, sentence))
        positions: set[int] = set()
        for columns, width in tables:
            rows = [(position, columns[word]) for position, word in enumerate(shared) if word in columns]
            if len(rows) > 1:
                positions.update(_positions(rows, width))
            elif rows:
                positions.add(rows[0][0])
        matched += map(shared.__getitem__, positions)
    if len(set(matched)) == len(matched):
        return len(matched)
    return clipped_matches(chain.from_iterable(hypothesis), matched)


def _columns(sentence: list[str]) -> dict[str, int]:
    """For each word, an integer with a bit for each place at which it stands."""
    columns: dict[str, int] = {}
    bit = 1
    for word in sentence:
        columns[word] = columns.get(word, 0) | bit
        bit <<= 1
    return columns


def _positions(rows: list[tuple[int, int]], width: int) -> list[int]:
    """Where one longest common subsequence lies in a reference, given its words that the hypothesis has too.

    Which one matters to the union, and no library breaks ties as ROUGE-1.5.5 does: walking back, take a match,
    or else leave a word of the reference first. Each row of the table is an integer whose zero bits mark the
    columns at which the length grows (Hyyrö, 2004).
    """
    state = left = (1 << width) - 1
    before = []
    for _, matches in rows:
        before.append(state)
        gained = state & matches
        state = (state + gained) | (state - gained)
    positions, remaining = [], (~state & left).bit_count()
    for position, matches in reversed(rows):
        above, last = before.pop(), (matches & left).bit_length()
        if last and (last == width or (~above & left).bit_count() < remaining):
            positions.append(position)
            width, remaining = last - 1, remaining - 1
            left = (1 << width) - 1
    return positions


def clipped_matches(hypothesis: Iterable[object], reference: Sequence[object]) -> int:
    """Each item counts as often as it stands in both. `Counter`'s own `&` would loop in Python."""
    distinct = set(reference)
    if len(distinct) == len(reference):
        return len(distinct.intersection(hypothesis))
    own, wanted = Counter(filter(distinct.__contains__, hypothesis)), Counter(reference)
    return sum(map(min, own.values(), map(wanted.__getitem__, own)))
