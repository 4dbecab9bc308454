"""How well `negsum check` tells faithful summaries from wrong ones, by people's labels. It goes on from FOLDER.

usage: python benchmarks/faithfulness.py CORPUS FOLDER [--model NAME] [--entailment]

Rows hold `dialogue`, `summary` and `label`, 1 for faithful. Where they hold one sentence each of a `full_summary`,
those of one summary are checked together, as a user's would be.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.checker import Checker
from fairseq_negsum.checking.results import THRESHOLD
from fairseq_negsum.checking.signals import Signals, Source
from fairseq_negsum.metrics.base import Examples
from fairseq_negsum.metrics.statistics import RESAMPLES
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.lines import short_sentences
from fairseq_negsum.text.turns import source_text


def kept(file: Path, groups: list[list[dict]], measure: Callable[[list[dict]], Iterable]) -> list:
    """A value for each row. Only those that the file lacks are measured."""
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    known = {line["id"]: line["value"] for line in map(json.loads, lines)}
    with file.open("a", encoding="utf-8", buffering=1) as out:
        for rows in (rows for rows in groups if any(row["id"] not in known for row in rows)):
            for row, value in zip(rows, measure(rows), strict=True):
                known[row["id"]] = value
                out.write(json.dumps({"id": row["id"], "value": value}) + "\n")
    return [known[row["id"]] for rows in groups for row in rows]


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    faithful = labels.sum()
    return 100 * (rankdata(scores)[labels].mean() - (faithful + 1) / 2) / (len(labels) - faithful)


def report(rows: list[dict], judges: dict[str, np.ndarray]) -> None:
    """Intervals resample whole dialogues, since the summaries of one are alike."""
    labels, random = np.array([bool(row["label"]) for row in rows]), np.random.RandomState(0)
    dialogue = np.unique([row["dialogue"] for row in rows], return_inverse=True)[1]
    members = [np.flatnonzero(dialogue == number) for number in range(dialogue.max() + 1)]
    draws = [np.concatenate([members[n] for n in random.choice(len(members), len(members))]) for _ in range(RESAMPLES)]
    areas = {name: np.array([auc(labels[d], s[d]) for d in (slice(None), *draws)]) for name, s in judges.items()}
    print(f"{len(rows)} rows of {len(members)} dialogues, {labels.mean():.0%} faithful")
    for name, own in areas.items():
        figures = (
            f"{x[0]:.1f} ({np.percentile(x[1:], 2.5):.1f} to {np.percentile(x[1:], 97.5):.1f})"
            for x in (own, areas["check"] - own)
        )
        print("{}: ROC AUC {}, and check's lead {}".format(name, *figures))
    scores = judges["check"]
    flagged = scores < THRESHOLD
    print(f"flagged: {flagged[~labels].mean():.0%} of the wrong, {flagged[labels].mean():.0%} of the faithful")
    print(f"wrong among the lowest tenth: {1 - labels[np.argsort(scores)[: len(rows) // 10]].mean():.0%}")
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.01)):
        if (within := (low <= scores) & (scores < high)).any():
            mean, faithful = scores[within].mean(), labels[within].mean()
            print(f"from {low}: {within.sum()} rows, mean {mean:.2f}, {faithful:.0%} faithful")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="chat")
    parser.add_argument("--entailment", action="store_true", help="also the metric of that name")
    args = parser.parse_args()
    rows = list(map(json.loads, args.corpus.read_text(encoding="utf-8").splitlines()))
    groups = [list(own) for _, own in groupby(rows, lambda row: (row["dialogue"], row.get("full_summary", row["id"])))]
    checker, stem = Checker(args.model, Hardware()), args.folder / args.corpus.stem
    args.folder.mkdir(parents=True, exist_ok=True)

    def signals(rows: list[dict]) -> list[list[dict]]:
        sentences = [list(short_sentences(row["summary"])) for row in rows]
        source = Source(checker.model, text_record(rows[0]["dialogue"], 0), "dialogue")
        found = source.signals([sentence for own in sentences for sentence in own])
        return [[asdict(next(found)) for _ in own] for own in sentences]

    found = kept(Path(f"{stem}.{args.model}.jsonl"), groups, signals)
    judges = {
        name: np.array([min(weights.score(Signals(**one)) for one in own) for own in found])
        for name, weights in (("check", checker.weights), ("without the cue", replace(checker.weights, swap=0)))
    }
    if args.entailment:
        from fairseq_negsum.metrics.entailment import Entailment

        metric = Entailment(None, Hardware().for_torch())

        def entailed(rows: list[dict]) -> list[float]:
            sources = [source_text(text_record(row["dialogue"], 0).turns) for row in rows]
            return metric.measure([row["summary"] for row in rows], Examples([], sources))["entailment"].tolist()

        judges["entailment"] = np.array(kept(Path(f"{stem}.entailment.jsonl"), groups, entailed))
    report(rows, judges)


if __name__ == "__main__":
    main()
