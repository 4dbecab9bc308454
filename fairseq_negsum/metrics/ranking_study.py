"""The ranking study of section 3.5 of the dialogue paper: blind sheets for raters, and their results."""

import json
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.version import require_known_format
from fairseq_negsum.metrics.statistics import fleiss_kappa
from fairseq_negsum.metrics.tables import spreadsheet
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.readers.text import read_text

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
        key.append({"id": ids[example], "systems": order})
        for candidate, name in enumerate(order, 1):
            # White space could give a system away.
            summary = " ".join(systems[name][example].split())
            table.append([item, sources[example] if candidate == 1 else "", candidate, summary, ""])
    # Excel reads UTF-8 only after a byte-order mark.
    files = {f"{SHEETS}/rater-{n:02}.csv": spreadsheet(table).encode("utf-8-sig") for n in range(1, raters + 1)}
    content = {"format_version": FORMAT_VERSION, "seed": seed, "systems": list(systems), "items": key}
    return files | {KEY_FILE: json.dumps(content, indent=1, ensure_ascii=False).encode()}


def study_results(key_file: Path, sheets: Sequence[Path]) -> StudyResults:
    try:
        key = json.loads(read_text(str(key_file)))
        require_known_format(key_file, key["format_version"], FORMAT_VERSION)
        names = list(key["systems"])
        places = np.array([[item["systems"].index(name) for name in names] for item in key["items"]])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NegsumError(f"{key_file}: this is not a study's key ({first_line(error)})") from error
    # (raters, items, systems)
    ranks = np.array([np.take_along_axis(_read_ranks(sheet, *places.shape), places, axis=1) for sheet in sheets])
    counts = (ranks[..., None] == np.arange(1, len(names) + 1)).sum(axis=0)
    return StudyResults(
        raters=len(sheets),
        items=len(places),
        shares=dict(zip(names, (counts.mean(axis=0) / len(sheets)).tolist(), strict=True)),
        mean_ranks=dict(zip(names, ranks.mean(axis=(0, 1)).tolist(), strict=True)),
        kappa=fleiss_kappa(counts.reshape(-1, len(names))),
    )


def _read_ranks(sheet: Path, items: int, candidates: int) -> np.ndarray:
    """(items, candidates). The rows may have been sorted."""
    ranks = np.zeros((items, candidates), np.int64)
    for row in read_rows(str(sheet), ["rank", "candidate"]):
        numbers = []
        for name, most in (("item", items), ("candidate", candidates), ("rank", candidates)):
            if row.find([name]) is None:
                raise NegsumError(f"{row.place}: there is no column {name!r}, so this is not one of the study's sheets")
            match = re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", text := row.id([name]) or "")
            if match is None or not 1 <= int(match[1]) <= most:
                raise NegsumError(
                    f"{row.place}: the {name} is {repr(text) if text else 'empty'}, not a number from 1 to {most}"
                )
            numbers.append(int(match[1]))
        item, candidate, rank = numbers
        if ranks[item - 1, candidate - 1]:
            raise NegsumError(f"{row.place}: item {item}, candidate {candidate} stands twice")
        ranks[item - 1, candidate - 1] = rank
    for item, candidate in np.argwhere(ranks == 0)[:1] + 1:
        raise NegsumError(f"{sheet}: there is no row for item {item}, candidate {candidate}")
    return ranks
