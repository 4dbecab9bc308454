"""`score`: one system against its references."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypedDict, Unpack

import numpy as np

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.version import __version__
from fairseq_negsum.metrics.base import Examples, Metric, Table
from fairseq_negsum.metrics.examples import Order, References, Texts, plain_summary
from fairseq_negsum.metrics.results import Score, Scores
from fairseq_negsum.metrics.rouge import TOKENIZERS
from fairseq_negsum.metrics.rouge_metric import Rouge
from fairseq_negsum.metrics.statistics import RESAMPLES, bootstrap_interval, widened

METRICS = ("rouge", "bertscore", "check", "entailment", "questeval")
NEED_SOURCES = ("check", "entailment", "questeval")


class ScoringOptions(TypedDict, total=False):
    sources: Texts | None
    metrics: Sequence[str]
    models: Mapping[str, str]
    tokenizer: Literal["rouge", "unicode"]
    best_reference: bool
    seed: int
    device: str | None
    threads: int | None


def score(hypotheses: Texts, references: References, **options: Unpack[ScoringOptions]) -> Scores:
    """Each reference is a text or a list of texts. Dictionaries are matched by their keys.

    The options are those of `negsum score`:

    sources: the dialogues or articles, for check, entailment and QuestEval.
    metrics: of "rouge" (the default), "bertscore", "check", "entailment" and "questeval".
    models: for a metric, another model than its default.
    tokenizer: "unicode" for other scripts than Latin.
    best_reference: of several references, ROUGE takes the best instead of pooling them.
    """
    scorer = Scorer(references, [hypotheses], **options)
    return scorer.scores(scorer.runs)


class Scorer:
    """Checks every run first, and then loads each metric once for all of them."""

    def __init__(
        self,
        references: References,
        runs: Iterable[Texts],
        *,
        sources: Texts | None = None,
        metrics: Sequence[str] = ("rouge",),
        models: Mapping[str, str] | None = None,
        tokenizer: str = "rouge",
        best_reference: bool = False,
        seed: int = 0,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        names, models = list(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics)), models or {}
        order = Order(references)
        self.runs = [list(map(plain_summary, order.texts("hypotheses", run))) for run in runs]
        _check_choices(names, models, tokenizer, sources is not None)
        lists = order.references
        self._examples, self.seed = Examples(lists, None if sources is None else order.texts("sources", sources)), seed
        self._metrics = [
            Rouge(tokenizer, best_reference)
            if name == "rouge"
            else _load(name, models.get(name), Hardware(device, threads))
            for name in names
        ]
        counts = "-".join(map(str, sorted({min(map(len, lists)), max(map(len, lists))})))
        self.signature = "|".join(metric.signature for metric in self._metrics)
        self.signature += f"|refs:{counts}|pairs:{len(lists)}|resamples:{RESAMPLES}|seed:{seed}|negsum:{__version__}"

    def scores(self, runs: Sequence[Sequence[str]]) -> Scores:
        """Several runs of one system are averaged, example by example."""
        measured = [self._measure(list(run)) for run in runs]
        tables = {name: 100 * np.mean([run[name] for run in measured], axis=0) for name in measured[0]}
        values = {name: _f(table) for name, table in tables.items()}
        by_run = {name: [100 * float(_f(run[name]).mean()) for run in measured] for name in tables}
        columns = np.stack(list(values.values()), axis=1)
        interval = bootstrap_interval(columns, self.seed)
        lows, highs = widened(columns.mean(axis=0), interval, np.array(list(by_run.values())).T).tolist()
        measures = {}
        for (name, table), low, high in zip(tables.items(), lows, highs, strict=True):
            precision, recall = (None, None) if table.ndim == 1 else table[:, :2].mean(axis=0).tolist()
            measures[name] = Score(f=float(values[name].mean()), precision=precision, recall=recall, low=low, high=high)
        examples = {name: column.tolist() for name, column in values.items()}
        words = float(np.mean([len(summary.split()) for run in runs for summary in run]))
        return Scores(measures=measures, examples=examples, signature=self.signature, by_run=by_run, words=words)

    def _measure(self, run: Sequence[str]) -> dict[str, Table]:
        return {name: table for metric in self._metrics for name, table in metric.measure(run, self._examples).items()}


def _f(table: Table) -> Table:
    return table if table.ndim == 1 else table[:, 2]


def _check_choices(names: Sequence[str], models: Mapping[str, str], tokenizer: str, has_sources: bool) -> None:
    for name in names or [""]:
        if name not in METRICS:
            raise NegsumError(f"{name!r} is not a metric. There are {', '.join(METRICS)}")
        if name in NEED_SOURCES and not has_sources:
            raise NegsumError(f"{name} needs the sources: give the corpus as the references, or as --sources")
    for name in models.keys() - (set(names) - {"rouge"}):
        raise NegsumError(f"a model is given for {name}, which is not among the chosen metrics that have one")
    if tokenizer not in TOKENIZERS:
        raise NegsumError(f"{tokenizer!r} is not a tokenizer. There are {', '.join(TOKENIZERS)}")


def _load(name: str, model: str | None, hardware: Hardware) -> Metric:
    if name == "check":
        from fairseq_negsum.evaluation.check_metric import CheckMetric

        return CheckMetric(model, hardware)
    from fairseq_negsum.metrics import bertscore, entailment, questeval

    kinds: dict[str, Callable[..., Metric]] = {
        "bertscore": bertscore.BertScore,
        "entailment": entailment.Entailment,
        "questeval": questeval.QuestEval,
    }
    return kinds[name](model, hardware.for_torch())
