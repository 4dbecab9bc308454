"""The start of `negsum summarize`, and the server against the command."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.request import urlopen

import psutil

from benchmarks.speed.harness import FLAN, NEGSUM, ROOT, Bench, Run, row
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.text.records import lead

_CLIENTS, _CHATS, _REQUESTS = 8, 48, 2000


def _chats(bench: Bench) -> list[str]:
    return [row["dialogue"] for row in json.loads((bench.data / "samsum/val.json").read_bytes())]


def compare_start(bench: Bench) -> None:
    """Another text in each round. No download or conversion is timed."""
    articles = [record.text for record in read_records(str(bench.data / "cnn/valid.jsonl"))]
    for work, texts in (("one article", articles), ("one chat", _chats(bench))):
        files = [bench.work / f"{work}-{number}.txt" for number in range(bench.rounds)]
        for file, text in zip(files, texts, strict=False):
            file.write_text(text, encoding="utf-8")
        bench.run([*NEGSUM, "summarize", *FLAN, files[0]])
        peer = [sys.executable, "-c", "import torch, spacy"]
        runs = bench.alternate(
            lambda n, files=files, peer=peer: {"ours": [*NEGSUM, "summarize", *FLAN, files[n]], "peer": peer}
        )
        row(f"`negsum summarize`, {work}", "`import torch, spacy`", runs["ours"], runs["peer"], as_cost=True)


@contextmanager
def _server(bench: Bench):
    """Gives a function that summarizes texts under several clients, and one that gives the server's gigabytes."""
    command = [*NEGSUM, "serve", *FLAN, "--port", "0", "--threads", str(bench.threads)]
    with (
        subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(_CLIENTS + 1) as pool,
    ):
        url = re.search(r"http://\S+", server.stderr.readline())[0]
        pool.submit(server.stderr.read)

        def summary(text: str) -> str:
            with urlopen(f"{url}/summarize", json.dumps({"text": text}).encode()) as reply:
                return json.load(reply)["summary"]

        try:
            yield (
                lambda texts: list(pool.map(summary, texts)),
                lambda: psutil.Process(server.pid).memory_info().rss / 2**30,
            )
        finally:
            server.terminate()


def compare_throughput(bench: Bench) -> None:
    """Both sides are timed from their start."""
    chats, served, printed, equal = _chats(bench), [], [], 0
    for number in range(bench.rounds):
        own = chats[number * _CHATS : (number + 1) * _CHATS]
        (file := bench.work / "served.json").write_text(json.dumps(own))
        printed.append(bench.run([*NEGSUM, "summarize", *FLAN, file]))
        start = time.perf_counter()
        with _server(bench) as (summarize, gigabytes):
            summaries = summarize(own)
            served.append(Run(time.perf_counter() - start, gigabytes(), ""))
        equal += sum(a == b for a, b in zip(summaries, printed[-1].output.splitlines(), strict=True))
    row(
        f"`negsum serve`, {_CHATS} chats from {_CLIENTS} clients",
        "`negsum summarize`",
        served,
        printed,
        note=f"{equal} equal",
    )


def compare_memory(bench: Bench) -> None:
    """Each request is another article's first four sentences, and each hundredth a chat."""
    records = read_records(str(bench.data / "cnn/train_tokenized.jsonl"))
    texts = [lead(record, 4) for _, record in zip(range(_REQUESTS), records, strict=False)]
    texts[::100] = _chats(bench)[: len(texts[::100])]
    with _server(bench) as (summarize, gigabytes):
        sizes = [summarize(texts[start : start + 400]) and f"{gigabytes():.2f}" for start in range(0, _REQUESTS, 400)]
    print(f"| `negsum serve`, GB after each 400 of {_REQUESTS:,} requests | | | | {', '.join(sizes)} | |")
