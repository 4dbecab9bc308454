"""The ranking study of section 3.5 of the dialogue paper: blind sheets for raters, and their results."""

import json
import random
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.version import require_known_format
from fairseq_negsum.metrics.statistics import fleiss_kappa
from fairseq_negsum.metrics.tables import spreadsheet
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.readers.text import read_text
from fairseq_negsum.text.words import WORD

FORMAT_VERSION = 1
KEY_FILE, SHEETS = "key.json", "sheets"
_INSTRUCTIONS = (
    "Rank each item's summaries from 1 (best) to {count}, by fluency, informativeness and succinctness. "
    "Give equal summaries the same rank. Fill in only the last column."
)


@dataclass(frozen=True)
class StudyResults:
    raters: int
    items: int
    shares: dict[str, list[float]]
    """For each system, how often it got each rank."""
    mean_ranks: dict[str, float]
    kappa: float | None
    """Fleiss', over every summary as an item and the ranks as categories."""


def study_files(
    ids: Sequence[str], sources: Sequence[str], systems: Mapping[str, Sequence[str]], items: int, raters: int, seed: int
) -> dict[str, bytes]:
    """Every rater gets the same items in the same order, as in the paper."""
    chance = random.Random(seed)
    table: list[list[object]] = [
        [_INSTRUCTIONS.format(count=len(systems))],
        ["item", "source", "candidate", "summary", "rank"],
    ]
    key = []
    for item, example in enumerate(chance.sample(range(len(ids)), items), 1):
        order = chance.sample(list(systems), len(systems))
        key.append(
            {"id": ids[example], "systems": order, "checksums": [_checksum(systems[name][example]) for name in order]}
        )
        for candidate, name in enumerate(order, 1):
            # White space could give a system away.
            summary = " ".join(systems[name][example].split())
            table.append([item, sources[example] if candidate == 1 else "", candidate, summary, ""])
    # Excel reads UTF-8 only after a byte-order mark.
    files = {f"{SHEETS}/rater-{n:02}.csv": spreadsheet(table).encode("utf-8-sig") for n in range(1, raters + 1)}
    content = {"format_version": FORMAT_VERSION, "seed": seed, "systems": list(systems), "items": key}
    return files | {KEY_FILE: json.dumps(content, indent=1, ensure_ascii=False).encode()}


def study_results(key_file: Path, sheets: Sequence[Path], encoding: str | None = None) -> StudyResults:
    try:
        key = json.loads(read_text(str(key_file)))
        require_known_format(key_file, key["format_version"], FORMAT_VERSION)
        names = list(key["systems"])
        places = np.array([[item["systems"].index(name) for name in names] for item in key["items"]])
        checksums = [item["checksums"] for item in key["items"] if "checksums" in item]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NegsumError(f"{key_file}: this is not a study's key ({first_line(error)})") from error
    filled = [_read_sheet(sheet, places.shape, encoding) for sheet in sheets]
    if checksums:
        expected = {(i + 1, c + 1): own for i, row in enumerate(checksums) for c, own in enumerate(row)}
    else:  # A key of release 0.1.0. The sheets that were written beside it tell what it is for.
        beside = min((key_file.parent / SHEETS).glob("rater-*"), default=sheets[0])
        expected = {
            at: _checksum(row.text("summary"))
            for at, row in _read_sheet(beside, places.shape, encoding).items()
            if "summary" in row.fields
        }
    for rows in filled:
        for at, row in rows.items():
            _number(row, "rank", len(names))
            if checksums and "summary" not in row.fields:
                raise NegsumError(
                    f"{row.place}: there is no column 'summary', which shows that the sheet belongs to the key"
                )
            if "summary" in row.fields and at in expected and _checksum(row.text("summary")) != expected[at]:
                raise NegsumError(
                    f"{row.place}: this summary is not the one that {key_file} has for item {at[0]}, candidate "
                    f"{at[1]}. The key is another study's, or the cell was changed"
                )
    # (raters, items, systems)
    ranks = np.array(
        [
            [[_number(rows[i + 1, c + 1], "rank", len(names)) for c in own] for i, own in enumerate(places)]
            for rows in filled
        ]
    )
    counts = (ranks[..., None] == np.arange(1, len(names) + 1)).sum(axis=0)
    return StudyResults(
        raters=len(sheets),
        items=len(places),
        shares=dict(zip(names, (counts.mean(axis=0) / len(sheets)).tolist(), strict=True)),
        mean_ranks=dict(zip(names, ranks.mean(axis=(0, 1)).tolist(), strict=True)),
        kappa=fleiss_kappa(counts.reshape(-1, len(names))),
    )


def _checksum(summary: str) -> int:
    """Of what a spreadsheet leaves as it is: the letters and digits of the words that any encoding can spell."""
    words = (word for word in summary.split() if word.isascii() and "?" not in word)
    return zlib.crc32("".join(WORD.findall(" ".join(words).lower())).encode())


def _read_sheet(sheet: Path, shape: tuple[int, ...], encoding: str | None) -> dict[tuple[int, int], Row]:
    """By item and candidate, from 1. The rows may have been sorted."""
    rows: dict[tuple[int, int], Row] = {}
    for row in read_rows(str(sheet), ["rank", "candidate"], encoding=encoding):
        item, candidate = _number(row, "item", shape[0]), _number(row, "candidate", shape[1])
        if rows.setdefault((item, candidate), row) is not row:
            raise NegsumError(f"{row.place}: item {item}, candidate {candidate} stands twice")
    for item, candidate in product(range(1, shape[0] + 1), range(1, shape[1] + 1)):
        if (item, candidate) not in rows:
            raise NegsumError(f"{sheet}: there is no row for item {item}, candidate {candidate}")
    return rows


def _number(row: Row, name: str, most: int) -> int:
    if row.find([name]) is None:
        raise NegsumError(f"{row.place}: there is no column {name!r}, so this is not one of the study's sheets")
    match = re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", text := row.id([name]) or "")
    if match is None or not 1 <= int(match[1]) <= most:
        raise NegsumError(
            f"{row.place}: the {name} is {repr(text) if text else 'empty'}, not a number from 1 to {most}"
        )
    return int(match[1])
