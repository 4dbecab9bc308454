"""Summary-level LCS (section 3.2 of Lin, 2004)."""

from collections import Counter
from itertools import chain

from rapidfuzz.distance import LCSseq


def union_lcs(hypothesis: list[list[str]], reference: list[list[str]]) -> int:
    """Of two lists of sentences. A word of the hypothesis counts at most once."""
    if len(hypothesis) == len(reference) == 1:
        return LCSseq.similarity(hypothesis[0], reference[0])
    tables = list(map(_columns, hypothesis))
    matched: list[str] = []
    for sentence in reference:
        positions: set[int] = set()
        for columns, other in zip(tables, hypothesis, strict=True):
            if rows := [(position, columns[word]) for position, word in enumerate(sentence) if word in columns]:
                positions.update(_positions(rows, len(other)))
        matched += [sentence[position] for position in positions]
    if len(set(matched)) == len(matched):
        return len(matched)
    return (Counter(matched) & Counter(chain.from_iterable(hypothesis))).total()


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
