"""`negsum prepare documents` against spaCy, its memory on ten times the articles, and the graph's cost."""

import shutil
from pathlib import Path

from benchmarks.speed.harness import NEGSUM, Bench, Command, reported, row, side

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ARTICLES = 120


def prepare(bench: Bench, files: list[Path], count: int, out: Path) -> Command:
    """One process, and no annotation left from an earlier run."""
    shutil.rmtree(out, ignore_errors=True)
    return [
        *(*NEGSUM, "prepare", "documents", "--encoder", ENCODER, "--workers", 1, "--out", out / "data"),
        *("--train", *files, "--limit-train", count - 1, "--valid", bench.data / "cnn/test.jsonl", "--limit-valid", 1),
    ]


def compare_time(bench: Bench) -> None:
    articles = bench.data / "cnn/valid.jsonl"
    runs = bench.alternate(
        lambda _: {
            "ours": prepare(bench, [articles], _ARTICLES, bench.work / "documents"),
            "spaCy": side("spacy_alone", articles, _ARTICLES),
        }
    )
    row(f"`prepare documents`, {_ARTICLES} articles", "spaCy alone", runs["ours"], runs["spaCy"], as_cost=True)


def compare_memory(bench: Bench) -> None:
    files = [bench.data / "cnn/train.jsonl", bench.data / "cnn/train_tokenized.jsonl"]
    few, many = (bench.run(prepare(bench, files, count, bench.work / "documents")) for count in (500, 5000))
    print(
        f"| `prepare documents`, 5,000 articles | itself, on 500 | {many.gigabytes / few.gigabytes:.2f} times its "
        f"memory | | {many.gigabytes:.2f} / {few.gigabytes:.2f} | one round |"
    )


def compare_step(bench: Bench) -> None:
    """Both sides share a process, and so their peak of memory."""
    bench.run(prepare(bench, [bench.data / "cnn/valid.jsonl"], 15, bench.work / "documents"))
    runs = bench.alternate(lambda _: {"both": side("extractor", bench.work / "documents/data")})["both"]
    work = "The extractor, forward and backward"
    row(work, "MiniLM alone", reported(runs, "graph"), reported(runs, "encoder"), as_cost=True)
