"""How well the lines of a meeting's minutes are chosen, against those that people chose.

usage: python benchmarks/meeting_lines.py CORPUS [NAME=MODEL_FOLDER ...] [--minutes MINUTES.jsonl]

A line is a turn of the corpus. For the overview, every system takes a fifth of the words. With --minutes, the file
that ready_models.py or `negsum summarize --json` wrote, the turns that its items point to are scored too.
"""

import argparse
import json
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.minutes.chooser import OVERVIEW, Chooser
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.metrics.statistics import RESAMPLES
from fairseq_negsum.prepare.labelled_meetings import read_meetings
from fairseq_negsum.text.lines import source_lines
from fairseq_negsum.text.records import SECTIONS
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.words import content_stems

LIKELY = {"decisions": 0.08, "actions": 0.06, "problems": 0.25}
KEYWORDS = {
    "decisions": r"decid\w+|decision\w*|agree[ds]?|settled?|go(?:ing)? (?:with|for)|stick (?:with|to)|let's|"
    r"we(?:'ll| will| won't)|we're (?:not )?(?:gonna|going to)",
    "actions": r"(?:I|you)(?:'ll| will)|(?:you're|I'm) (?:gonna|going to)|(?:can|could) you|you (?:need|have) to|"
    r"work(?:ing)? on|next meeting|deadline|action",
    "problems": r"problems?|issues?|trouble|difficult\w*|concern\w*|worr\w+|risk\w*|not sure|can't|too \w+",
}


def tf_idf(texts: list[str]) -> np.ndarray:
    stems = [set(content_stems(text)) for text in texts]
    counts = Counter(stem for own in stems for stem in own)
    return np.array([sum(math.log1p(counts[s]) * math.log(len(texts) / counts[s]) for s in own) for own in stems])


def a_fifth(texts: list[str], scores: np.ndarray) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    words = np.cumsum([len(texts[number].split()) for number in order])
    return order[words <= words[-1] / 5].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("models", nargs="*")
    parser.add_argument("--minutes", type=Path)
    args = parser.parse_args()
    choosers = {name: Chooser(Path(folder), Hardware()) for name, folder in (own.split("=") for own in args.models)}
    rows = args.minutes.read_text(encoding="utf-8").splitlines() if args.minutes else []
    minutes, counts = {row["id"]: row["sections"] for row in map(json.loads, rows)}, defaultdict(list)
    for meeting in read_meetings(args.corpus):
        record, gold = meeting.record, {OVERVIEW: meeting.extract, **meeting.sections}
        lines, transcript = cleaned(source_lines(record, "dialogue")), Transcript.of(record.text, record.turns)
        texts = [line.text for line in lines]
        picks = {(OVERVIEW, "TF-IDF"): a_fifth(texts, tf_idf(texts))}
        for name, words in KEYWORDS.items():
            picks[name, "keywords"] = [n for n, text in enumerate(texts) if re.search(rf"\b(?:{words})\b", text, re.I)]
        for system, chooser in choosers.items():
            scores = chooser(lines)
            picks[OVERVIEW, system] = a_fifth(texts, scores[OVERVIEW])
            picks |= {(name, system): np.flatnonzero(scores[name] >= LIKELY[name]).tolist() for name in SECTIONS}
        turns = {key: {turn for n in own for turn in transcript.turns_in(lines[n].span)} for key, own in picks.items()}
        for name in SECTIONS if minutes else ():
            turns[name, "the minutes"] = {turn for item in minutes[record.id].get(name, ()) for turn in item["turns"]}
        for (name, system), own in turns.items():
            if name in gold:
                counts[name, system].append((len(own & gold[name]), len(own), len(gold[name])))
    for (name, system), own in sorted(counts.items()):
        draws = np.random.RandomState(0).randint(len(own), size=(RESAMPLES, len(own)))
        sums = np.vstack([np.sum(own, axis=0), np.array(own)[draws].sum(axis=1)])
        shares = (100 * sums[:, 0] / sums[:, column].clip(min=1) for column in (1, 2))
        figures = (f"{x[0]:.1f} ({np.percentile(x[1:], 2.5):.1f} to {np.percentile(x[1:], 97.5):.1f})" for x in shares)
        print("{}, {}: precision {}, recall {}".format(name, system, *figures))


if __name__ == "__main__":
    main()
