"""How well `negsum check` tells faithful summaries from wrong ones, by their labels. It goes on from FOLDER.

usage: python benchmarks/faithfulness.py CORPUS FOLDER [--model NAME] [--entailment]

Rows hold `dialogue`, `summary` and `label`, 1 for faithful. Each is checked alone, though a dialogue is read once
for all its rows. A row may instead hold true `facts` and false `traps`. Rows that name a `kind` are also reported
by it.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from itertools import compress, groupby
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.checking.checker import WEIGHTS, Checker, Weights
from fairseq_negsum.checking.claims import claims
from fairseq_negsum.checking.results import THRESHOLD
from fairseq_negsum.checking.searching import Search
from fairseq_negsum.checking.signals import Signals
from fairseq_negsum.metrics.base import Examples
from fairseq_negsum.metrics.statistics import RESAMPLES
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.turns import source_text
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.reading import Reading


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


def labelled(row: dict) -> list[dict]:
    """A slip is neither true nor false, and is left out."""
    if "traps" not in row:
        return [row] * (row.get("error") != "slip")
    said = [*((own["fact"], 1) for own in row["facts"]), *((own, 0) for own in row["traps"])]
    return [row | {"id": f"{row['id']}:{n}", "summary": text, "label": label} for n, (text, label) in enumerate(said)]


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
            f"{x[0]:.1f} ({np.nanpercentile(x[1:], 2.5):.1f} to {np.nanpercentile(x[1:], 97.5):.1f})"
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
    parser.add_argument("--model", default="both", choices=WEIGHTS)
    parser.add_argument("--entailment", action="store_true", help="also the metric of that name")
    args = parser.parse_args()
    rows = [row for line in args.corpus.read_bytes().splitlines() for row in labelled(json.loads(line))]
    rows.sort(key=lambda row: row["dialogue"])
    groups = [list(own) for _, own in groupby(rows, lambda row: row["dialogue"])]
    checker, stem = Checker(args.model, Writers(None, None, Hardware())), args.folder / args.corpus.stem
    args.folder.mkdir(parents=True, exist_ok=True)

    def reading(row: dict) -> Reading:
        return Reading(text_record(row["dialogue"], 0), "dialogue")

    def signals(rows: list[dict]) -> Iterable[list[dict]]:
        search = Search((source := reading(rows[0])).lines)
        for row in rows:
            sentences = list(claims(row["summary"], source.speakers)) or [row["summary"]]
            yield [asdict(own) for own in checker.signals(source, sentences, search)]

    found = kept(Path(f"{stem}.{args.model}.jsonl"), groups, signals)
    weights = [checker.weights(reading(row)) for row in rows]

    def scores(weights: Iterable[Weights]) -> np.ndarray:
        return np.array([min(w.score(Signals(**one)) for one in own) for w, own in zip(weights, found, strict=True)])

    judges = {"check": scores(weights), "without the cue": scores(replace(own, swap=0) for own in weights)}
    if args.model == "both":
        judges["the writer alone"] = scores([WEIGHTS["writer"]] * len(rows))
    if args.entailment:
        from fairseq_negsum.metrics.entailment import Entailment

        metric = Entailment(None, Hardware().for_torch())

        def entailed(rows: list[dict]) -> list[float]:
            sources = [source_text(text_record(row["dialogue"], 0).turns) for row in rows]
            return metric.measure([row["summary"] for row in rows], Examples([], sources))["entailment"].tolist()

        judges["entailment"] = np.array(kept(Path(f"{stem}.entailment.jsonl"), groups, entailed))
    report(rows, judges)
    for kind in sorted({row["kind"] for row in rows if "kind" in row}):
        chosen = np.array([row["kind"] == kind for row in rows])
        print(f"\n{kind}")
        report(list(compress(rows, chosen)), {name: own[chosen] for name, own in judges.items()})


if __name__ == "__main__":
    main()
