"""ROUGE, the oracle, and the start-up of `negsum score`."""

import json
import sys
from itertools import islice

from benchmarks import rouge_script
from benchmarks.speed.harness import NEGSUM, Bench, reported, row, side
from fairseq_negsum.metrics.summary_sentences import files2rouge_sentences, real_sentences
from fairseq_negsum.readers.records import read_records

_PAIRS = 11_490  # As many as CNN/DailyMail's test split has.
_ORACLE_ARTICLES = 20


def _pairs(bench: Bench) -> list[tuple[str, str]]:
    """Each article's highlights against its first three sentences, and then against its next three."""
    records = [record for path in sorted(bench.data.glob("cnn/*.jsonl")) for record in read_records(str(path))]
    pairs = (
        ("\n".join(map(str.strip, real_sentences(record.text[:3000])[start : start + 3])), record.summary or "")
        for start in (0, 3)
        for record in records
    )
    # The script drops what follows a <.
    return list(islice((pair for pair in pairs if all(pair) and "<" not in "".join(pair)), _PAIRS))


def compare_rouge(bench: Bench) -> None:
    pairs, folder = _pairs(bench), bench.work / "rouge"
    folder.mkdir(exist_ok=True)
    hypotheses, references = zip(*pairs, strict=True)
    (folder / "pairs.json").write_text(json.dumps([hypotheses, references]))
    script = rouge_script.command(folder, hypotheses, [[text] for text in references], files2rouge_sentences, 1000)
    sides = {name: side("rouge", name, folder / "pairs.json") for name in ("ours", "rouge-score")} | {"perl": script}
    runs, largest = bench.alternate(lambda _: sides), 0.0
    for ours, perl in zip(runs["ours"], runs["perl"], strict=True):
        for measure in ("rouge1", "rouge2", "rougeL"):
            both = zip(ours.report["result"][measure], rouge_script.f_scores(perl.output, measure), strict=True)
            largest = max(largest, *(abs(own - theirs) for own, theirs in both))
    work = f"ROUGE, {len(pairs):,} pairs"
    note = f"no pair differs by more than {largest:.3f}"
    row(work, "ROUGE-1.5.5", reported(runs["ours"]), runs["perl"], note=note)
    row(work, "`rouge-score`", reported(runs["ours"]), reported(runs["rouge-score"]))


def compare_oracle(bench: Bench) -> None:
    source = bench.data / "cnn/valid.jsonl"
    lines = bench.run([*NEGSUM, "annotate", source, "--json", "--limit", _ORACLE_ARTICLES]).output.splitlines()
    articles = [
        ([found["text"][edu["start"] : edu["end"]] for edu in found["edus"]], record.summary)
        for found, record in zip(map(json.loads, lines), read_records(str(source)), strict=False)
    ]
    (path := bench.work / "oracle.json").write_text(json.dumps(articles))
    runs = bench.alternate(lambda _: {name: side("oracle", name, path) for name in ("ours", "rouge-score")})
    same = sum(a == b for a, b in zip(*(own[0].report["result"] for own in runs.values()), strict=True))
    work, note = f"Oracle labels, {len(articles)} articles", f"the same labels for {same}"
    row(work, "the same search over `rouge-score`", reported(runs["ours"]), reported(runs["rouge-score"]), note=note)


def compare_start_up(bench: Bench) -> None:
    samsum = bench.data / "samsum"
    files = ("--hypotheses", samsum / "outputs/multiview_bart.txt", "--references", samsum / "test.json")
    runs = bench.alternate(
        lambda _: {"ours": [*NEGSUM, "score", *files], "torch": [sys.executable, "-c", "import torch"]}
    )
    row("`negsum score`, 819 pairs", "`import torch`", runs["ours"], runs["torch"])
