"""Words with their places on pages to paragraphs in reading order, without running heads and page numbers."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from fairseq_negsum.pdf.paragraphs import Run, paragraphs
from fairseq_negsum.text.page_marks import PAGE_NUMBER, whole_words

_NUMBER = re.compile(r"\d{1,4}")
_LEAST_LINES = 3  # Side by side, for two columns.


def pages_text(pages: Sequence[Sequence[Run]]) -> str:
    """Each page's words are in the order in which its file draws them."""
    bodies = _without_heads([_without_line_numbers(_phrases(words)) for words in pages])
    columns = (column for rows in bodies for column in _columns([run for row in rows for run in row]))
    return whole_words(paragraphs([list(map(_joined, _rows(column))) for column in columns]))


def _joined(runs: Sequence[Run]) -> Run:
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    base, size = median(run.base for run in runs), median(run.size for run in runs for _ in run.text[:99])
    return Run(" ".join(run.text for run in runs), left, right, base, size)


def _phrases(words: Iterable[Run]) -> list[Run]:
    """A gap wider than a blank parts them. Within one, the file's order holds, which may be from right to left."""
    phrases: list[list[Run]] = []
    for word in words:
        last = phrases[-1][-1] if phrases else None
        gap = max(word.left - last.right, last.left - word.right) if last else 0
        if not last or abs(word.base - last.base) > 0.6 * max(word.size, last.size) or gap > 0.7 * word.size:
            phrases.append([])
        phrases[-1].append(word)
    return list(map(_joined, phrases))


def _rows(runs: Iterable[Run]) -> list[list[Run]]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda own: own.base):
        if not rows or run.base - rows[-1][0].base > 0.6 * max(run.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(run)
    return [sorted(row, key=lambda own: own.left) for row in rows]


def _without_line_numbers(runs: list[Run]) -> list[list[Run]]:
    """In rows. A court's transcript counts every line, and a manuscript every fifth in small print."""
    small = 0.8 * median(run.size for run in runs) if runs else 0
    fifths = {run: int(run.text) for run in runs if run.size < small and re.fullmatch(r"\d{0,3}[05]", run.text)}
    is_counted = len(set(fifths.values()) & {number + 5 for number in fifths.values()}) > 2
    rows = _rows(run for run in runs if not (is_counted and run in fifths))
    numbers = {n: int(row[0].text) for n, row in enumerate(rows) if _NUMBER.fullmatch(row[0].text)}
    if sum(b == a + 1 for a, b in pairwise(numbers.values())) < max(15, 0.7 * len(rows)):
        return rows
    return [rest for n, row in enumerate(rows) if (rest := row[n in numbers :])]


def _without_heads(pages: list[list[list[Run]]]) -> list[list[list[Run]]]:
    """A head or foot stands apart at an end of its page, at a height where most such lines repeat or count pages."""
    heights, dropped = defaultdict[int, dict[tuple[int, int], set[object]]](dict), set[tuple[int, int]]()
    for number, rows in enumerate(pages):
        for n in _set_apart(lines := list(map(_joined, rows))):
            heights[round(lines[n].base / 8)][number, n] = _shapes(rows[n], number)
            dropped.update([(number, n)] * bool(PAGE_NUMBER.fullmatch(lines[n].text)))
        # A browser's may touch the text: small print at the very top, and "2/3" at the foot.
        if rows and lines[0].base < 4 * lines[0].size < 3.6 * median(own.size for own in lines):
            dropped.add((number, 0))
        if rows and re.fullmatch(rf"(?:Page )?{number + 1} ?(?:/|of) ?{len(pages)}", rows[-1][-1].text):
            dropped.add((number, len(rows) - 1))
    for alike in heights.values():
        counts = Counter(shape for own in alike.values() for shape in own)
        if 2 * sum(max(map(counts.__getitem__, own)) > 1 for own in alike.values()) > len(alike) >= len(pages) / 3:
            dropped.update(alike)
    return [[row for n, row in enumerate(rows) if (number, n) not in dropped] for number, rows in enumerate(pages)]


def _set_apart(lines: Sequence[Run]) -> set[int]:
    """Up to three at either end, beyond an empty line, and in another size or further off than paragraphs are."""
    steps = [b.base - a.base for a, b in pairwise(lines)]
    usual = sorted(steps[1:-1])[(len(steps) - 2) * 3 // 4] if steps[2:] else 0
    gaps = [
        n
        for n, (step, (a, b)) in enumerate(zip(steps, pairwise(lines), strict=True), 1)
        if step > 2.2 * min(a.size, b.size) and (step > 1.1 * usual or abs(a.size - b.size) > 0.05 * a.size)
    ]
    top = next((n for n in gaps if n <= 3), int(len(lines) == 1))
    return {*range(top), *range(next((n for n in gaps[::-1] if n >= len(lines) - 3), len(lines)), len(lines))}


def _shapes(row: Sequence[Run], page: int) -> set[object]:
    """What may be the same on another page: the text, that with a number that counts pages, or such a number alone."""
    text = _joined(row).text[:200]
    counting = ((text[: own.start()], int(own[0]) - page, text[own.end() :]) for own in _NUMBER.finditer(text))
    return {text, *counting, *(int(own.text) - page for own in (row[0], row[-1]) if _NUMBER.fullmatch(own.text))}


def _columns(runs: list[Run]) -> Iterator[list[Run]]:
    """Parts them at a gutter with prose on both sides, which a table's or a list of speakers' has not.

    What crosses the gutter, as a title does, is read after the columns above it and before those below.
    """
    if (gutter := _gutter(runs)) is None:
        yield from [runs] * bool(runs)
        return
    bands: list[tuple[bool, list[Run]]] = []
    for row in _rows(runs):
        crosses = any(run.left < gutter < run.right for run in row)
        if not bands or bands[-1][0] != crosses:
            bands.append((crosses, []))
        bands[-1][1].extend(row)
    plain: list[Run] = []
    for crosses, band in bands:
        if crosses or _side_by_side(band, gutter) < 2:
            plain += band
        else:
            yield from _columns(plain)
            plain = []
            yield from _columns([run for run in band if run.left < gutter])
            yield from _columns([run for run in band if run.left >= gutter])
    yield from _columns(plain) if len(plain) < len(runs) else [plain]


def _gutter(runs: Sequence[Run]) -> float | None:
    edges = Counter(round(run.left) - 2 for run in runs if _is_prose(run)).most_common(6)
    count, gutter = max(((_side_by_side(runs, edge), -edge) for edge, _ in edges), default=(0, 0))
    return -gutter if count >= _LEAST_LINES else None


def _side_by_side(runs: Sequence[Run], gutter: float) -> int:
    """How many lines of prose right of `gutter` have one beside them on its left."""
    lefts = sorted(run.base for run in runs if run.right <= gutter and _is_prose(run))
    rights = (run for run in runs if run.left >= gutter and _is_prose(run))
    return sum(bisect(lefts, run.base + 0.9 * run.size) > bisect(lefts, run.base - 0.9 * run.size) for run in rights)


def _is_prose(run: Run) -> bool:
    return run.right - run.left > 10 * run.size and 2 * sum(map(str.isalpha, run.text)) > len(run.text)
