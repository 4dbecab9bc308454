"""How many plain errors `negsum check` catches, and how many true sentences it flags."""

import argparse
import re
from collections import Counter
from pathlib import Path

from fairseq_negsum import check

parser = argparse.ArgumentParser(prog="python -m benchmarks.plain_errors", description=__doc__)
parser.add_argument("--pairs", choices=("held_out", "tuning"), default="held_out")
parser.add_argument("--model")
args = parser.parse_args()
pairs, flagged = Counter(), Counter()
for block in Path(__file__).with_name(f"{args.pairs}.txt").read_text(encoding="utf-8").strip().split("\n\n"):
    chat = "\n".join(line for line in block.split("\n") if not re.match(r"\w+> ", line))
    for kind, pair in re.findall(r"^(\w+)> (.*)", block, re.MULTILINE):
        pairs.update((kind, "all"))
        for side, group in (("true", r"\1"), ("false", r"\2")):
            (sentence,) = check(chat, re.sub(r"\{(.*?)\|(.*?)\}", group, pair), model=args.model).sentences
            flagged.update([] if sentence.supported else [(kind, side), ("all", side)])
            print(kind, side, f"{sentence.score:.2f}", sentence.text, sentence.reason or "", sep="\t", flush=True)
for kind, count in pairs.items():
    print(f"{kind}: of {count} pairs, {flagged[kind, 'false']} caught and {flagged[kind, 'true']} true ones flagged")
