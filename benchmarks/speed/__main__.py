"""Times us and each peer in turn, with the same threads, and prints a Markdown table. Use an idle machine."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.speed import chat, decoding, documents, scoring, serving, training
from benchmarks.speed.harness import HEADER, Bench

COMPARISONS = {
    "training": training.compare,
    "decoding": decoding.compare,
    "chat": chat.compare,
    "one-input": serving.compare_start,
    "server": serving.compare_throughput,
    "server-memory": serving.compare_memory,
    "check": chat.compare_check,
    "rouge": scoring.compare_rouge,
    "start-up": scoring.compare_start_up,
    "oracle": scoring.compare_oracle,
    "documents": documents.compare_time,
    "memory": documents.compare_memory,
    "extractor": documents.compare_step,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with samsum/ and cnn/, as for the tests")
parser.add_argument("--checkpoint", type=Path, help="for decoding: a BART-base that was trained on SAMSum")
parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
parser.add_argument("--threads", type=int, default=os.cpu_count())
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--work", type=Path, help="keeps prepared data for the next run (default: a temporary folder)")
args = parser.parse_args()
if "decoding" in args.only and not (args.checkpoint and args.checkpoint.is_file()):
    parser.error("decoding needs --checkpoint, such as the none/model.pt of run/cues.sh")
for corpus in ("samsum", "cnn"):
    if not (args.data / corpus).is_dir():
        parser.error(f"{args.data / corpus}: there is no such folder")
with tempfile.TemporaryDirectory() as temporary:
    work = (args.work or Path(temporary)).resolve()
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.data.resolve(), work, args.threads, args.rounds, args.checkpoint and args.checkpoint.resolve())
    print(HEADER, flush=True)
    for name in args.only:
        COMPARISONS[name](bench)
