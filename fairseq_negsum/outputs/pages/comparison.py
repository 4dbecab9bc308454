"""A comparison in the shape that `compare.html` lays out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_negsum.evaluation.comparison import Comparison
from fairseq_negsum.metrics import tables
from fairseq_negsum.outputs.pages import write_page

_EACH_WAY = 5


def write_comparison(
    out: Path,
    comparison: Comparison,
    runs: Mapping[str, Sequence[Sequence[str]]],
    ids: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
) -> None:
    first, *others = comparison.systems
    measures = list(comparison.systems[first].measures)
    values = {name: np.array(scores.examples[measures[0]]) for name, scores in comparison.systems.items()}

    def example(number: int, names: Sequence[str]) -> dict[str, Any]:
        summaries = [(name, values[name][number], [run[number] for run in runs[name]]) for name in names]
        source = None if sources is None else sources[number]
        return {"id": ids[number], "source": source, "references": references[number], "summaries": summaries}

    pairs = []
    for other in others:
        lead = values[other] - values[first]
        sides = [
            (name, [example(n, (first, other)) for n in np.argsort(-ahead, kind="stable")[:_EACH_WAY] if ahead[n] > 0])
            for name, ahead in ((other, lead), (first, -lead))
        ]
        pairs.append({"name": other, "ahead": int((lead > 0).sum()), "behind": int((lead < 0).sum()), "sides": sides})
    write_page(
        out,
        "compare.html",
        title="A comparison of summarizers",
        table=tables.rows(comparison),
        runs=tables.run_rows(comparison),
        legend=tables.legend(comparison),
        signature=comparison.signature,
        plots=[_plot(comparison, measure) for measure in measures],
        first=first,
        measure=tables.TITLES[measures[0]],
        pairs=pairs,
    )


def _plot(comparison: Comparison, measure: str) -> dict[str, Any]:
    """Places are in percent of the axis, whose ticks are 1, 2 or 5 times a power of ten apart."""
    scores = {name: own[measure] for name, own in comparison.systems.items()}
    low, high = min(score.low for score in scores.values()), max(score.high for score in scores.values())
    step = next(
        step for power in (0.1, 1, 10, 100, 1000) for step in (power, 2 * power, 5 * power) if high - low <= 5 * step
    )
    ticks = np.arange(np.floor(low / step), np.floor(high / step) + 2) * step

    def place(value: float) -> float:
        return round(float(100 * (value - ticks[0]) / (ticks[-1] - ticks[0])), 2)

    rows = [(name, place(score.low), place(score.f), place(score.high), score.f) for name, score in scores.items()]
    return {"title": tables.TITLES[measure], "ticks": [(f"{tick:g}", place(tick)) for tick in ticks], "rows": rows}
