"""Processor time and peak memory of whole commands, on an input and on one ten times its size.

usage: python benchmarks/scaling.py SAMSUM_FOLDER ARTICLES [CASE...]

The case `minutes` needs qmsum/ beside SAMSUM_FOLDER.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from fairseq_negsum.readers.records import read_records


def measure(command: str, text: str, suffix: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"input{suffix}").write_text(text, encoding="utf-8")
        words = [sys.executable, "-m", "fairseq_negsum", *command.replace("FILE", f"input{suffix}").split()]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        process = subprocess.Popen(
            words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"negsum {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def main(samsum: Path, articles: str, chosen: list[str]) -> None:
    chats = json.loads((samsum / "train.json").read_bytes())
    spoken = re.findall(r"\S+\s*", "\n".join(chat["dialogue"] for chat in chats))
    written = re.findall(r"\S+\s*", "\n\n".join(record.text for record in read_records(articles)))

    def first(words: list[str], count: int) -> str:
        return "".join(islice(cycle(words), count))

    def meetings() -> list[str]:
        texts = (record.text for record in read_records(str(samsum.parent / "qmsum/valid.jsonl")))
        return re.findall(r"\S+\s*", "\n".join(texts))

    def one_sentence(words: int) -> str:
        return " ".join(re.findall("[a-z]+", first(written, words).lower()))

    prepare = "prepare dialogues --train FILE --valid FILE --limit-valid 1 --pretrained facebook/bart-base --out data"
    cases = {
        "corpus": (
            f"{prepare} --keep-overlap --cues salient-drop",
            ".json",
            len(chats),
            lambda n: json.dumps(list(islice(cycle(chats), n))),
        ),
        "article": ("summarize FILE --model extract", ".txt", 20_000, lambda n: first(written, n)),
        "dialogue": ("negatives FILE --cue noun-drop", ".txt", 5_000, lambda n: first(spoken, n)),
        "transcript": ("summarize FILE --model extract", ".txt", 5_000, lambda n: first(spoken, n)),
        "minutes": ("summarize FILE --model meeting", ".txt", 2_000, lambda n: first(meetings(), n)),
        "check": ("check FILE --model chat --summary Prices.", ".txt", 20_000, lambda n: first(written, n)),
        "sentence": ("summarize FILE --model extract", ".txt", 2_000, one_sentence),
    }
    for name in chosen or cases:
        command, suffix, size, make = cases[name]
        (time, memory), (more_time, more_memory) = (measure(command, make(n), suffix) for n in (size, 10 * size))
        print(
            f"{name}: {size:,} in {time:.0f} s, {memory:.1f} GB; 10 times in {more_time:.0f} s, {more_memory:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
