"""`compare`: several systems in one table, each tested against the first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from itertools import islice
from typing import Any, Unpack

import numpy as np

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.evaluation.scoring import Scorer, ScoringOptions
from fairseq_negsum.metrics.examples import References, Texts
from fairseq_negsum.metrics.results import Compared
from fairseq_negsum.metrics.statistics import paired_test
from fairseq_negsum.metrics.tables import FORMATS


class Comparison(Compared):
    def table(self, format: str = "text") -> str:
        """As "text", "markdown", "latex", "csv" or "json"."""
        if format not in FORMATS:
            raise NegsumError(f"{format!r} is not a format. There are {', '.join(FORMATS)}")
        return FORMATS[format](self)

    def __str__(self) -> str:
        return self.table()


def compare(
    systems: Mapping[str, Texts | Sequence[Texts]],
    references: References,
    **options: Unpack[ScoringOptions],
) -> Comparison:
    """A system is a list of summaries, or a list of such runs, which are averaged. The options are `score`'s."""
    if not systems:
        raise NegsumError("there is no system to compare")
    listed = {name: own if isinstance(own, Mapping | str | Set) else list(own) for name, own in systems.items()}
    runs: dict[str, Any] = {
        name: own if isinstance(own, list) and own and not isinstance(own[0], str) else [own]
        for name, own in listed.items()
    }
    scorer = Scorer(references, (run for own in runs.values() for run in own), **options)
    ordered = iter(scorer.runs)
    scores = {name: scorer.scores(list(islice(ordered, len(own)))) for name, own in runs.items()}
    (first, first_runs), *others = (
        [np.array(list(table.values())).T for table in (own.examples, own.by_run)] for own in scores.values()
    )
    p_values = {
        name: dict(
            zip(scores[name].measures, paired_test(first, other, first_runs, its, scorer.seed).tolist(), strict=True)
        )
        for name, (other, its) in zip(list(scores)[1:], others, strict=True)
    }
    counts = {name: len(own) for name, own in runs.items()}
    return Comparison(systems=scores, runs=counts, p_values=p_values, signature=scorer.signature)
