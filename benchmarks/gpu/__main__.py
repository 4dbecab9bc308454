"""Checks and times the GPU paths. docs/several-machines.md has the results.

python -m benchmarks.gpu prepare WORK --data DATA    needs the hub and spaCy, but no GPU
python -m benchmarks.gpu check WORK                  tiny models, on the CPU and in each precision
python -m benchmarks.gpu time WORK                   real sizes, with random weights
python -m benchmarks.gpu write WORK                  the instruction writer, which needs no `prepare`
"""

import argparse
import sys
from pathlib import Path

from benchmarks.gpu import checks, inputs, timings, writing

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("step", choices=("prepare", "check", "time", "write"))
parser.add_argument("work", type=lambda name: Path(name).resolve(), help="a folder, which may move between the steps")
parser.add_argument("--data", type=Path, help="a folder with samsum/ and cnn/, as for the tests")
parser.add_argument("--only", default="", help="a regular expression for the rows to run")
arguments = parser.parse_args()
if arguments.step != "prepare":
    sys.exit({"check": checks, "time": timings, "write": writing}[arguments.step].run(arguments.work, arguments.only))
if arguments.data is None:
    parser.error("prepare needs --data")
inputs.prepare(arguments.data, arguments.work)
