"""A Markdown table of the last validation in each of fairseq's JSON logs.

usage: python run/validation_table.py LOG...
"""

import json
import re
import sys
from pathlib import Path


def last_validation(log: Path) -> dict[str, str]:
    found = re.findall(r"\| valid \| (\{.*\})$", log.read_text(encoding="utf-8"), re.MULTILINE)
    return {key.removeprefix("valid_"): value for key, value in json.loads(found[-1]).items()} if found else {}


def main(logs: list[Path]) -> None:
    runs = {log.parent.name if log.stem == "valid" else log.stem: last_validation(log) for log in logs}
    runs = {name: run for name, run in runs.items() if run}
    shared = sorted(set.intersection(*map(set, runs.values()))) if runs else []
    cues = [key.removeprefix("wins_") for key in shared if key.startswith("wins_")]
    columns = ["nll_loss", *(f"{kind}_{cue}" for cue in cues for kind in ("wins", "gap"))]
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    for row in rows + [[name, *(run[column] for column in columns)] for name, run in runs.items()]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(list(map(Path, sys.argv[1:])))
