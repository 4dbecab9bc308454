"""`negsum compare`, and in plain words whether the first system is better than each of the others.

usage: python run/before_and_after.py RECORDS METRICS PAGE.html NAME=FILE NAME=FILE...

A FILE.seconds says how long that system took.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from fairseq_negsum import Comparison, NegsumError, compare
from fairseq_negsum.evaluation.paired_files import PairedFiles
from fairseq_negsum.metrics.tables import SIGNIFICANCE, TITLES, aligned, legend, rows
from fairseq_negsum.outputs.pages.comparison import write_comparison
from fairseq_negsum.readers.fields import Fields

TEACHER = "the teacher"


def verdicts(comparison: Comparison) -> Iterator[str]:
    yours, *others = comparison.systems.values()
    for (name, p_values), other in zip(comparison.p_values.items(), others, strict=True):
        if name == TEACHER:  # Its summaries are the references.
            continue
        gains = {measure: yours[measure].f - other[measure].f for measure in ("rouge1", "check") if measure in p_values}
        sure = [gain for measure, gain in gains.items() if p_values[measure] < SIGNIFICANCE]
        if all(gain <= 0 for gain in gains.values()) or (sure and max(sure) < 0):
            verdict = "Training did not help"
        elif not sure:
            verdict = f"On these {len(yours.examples[next(iter(p_values))])} chats, training did not help beyond chance"
        else:
            verdict = "Training helped" if min(sure) > 0 else "Training helped on one measure, and hurt on the other"
        figures = ", ".join(
            f"{TITLES[measure]} {gain:+.2f} (p = {p_values[measure]:.3f})" for measure, gain in gains.items()
        )
        yield f"Against {name}: {figures}. {verdict}."


def main(records: str, metrics: str, page: str, *named: str) -> None:
    files = PairedFiles([records], None, Fields(), None, None)
    systems = files.systems([own for own in named if not own.startswith(f"{TEACHER}=")])
    if len(systems) < len(named):
        systems[TEACHER] = [[own[0] for own in files.references]]
    wanted = ["rouge", *metrics.split(",")]
    models = {"check": "chat"} if "check" in wanted else {}  # The default would download SmolLM3.
    comparison = compare(systems, files.references, sources=files.sources, metrics=wanted, models=models)
    write_comparison(Path(page), comparison, systems, files.ids, files.references, files.sources)
    times = (Path(f"{own.partition('=')[2]}.seconds") for own in named)
    seconds = ["seconds", *(own.read_text().strip() if own.exists() else "" for own in times)]
    table = aligned([[*row, own] for row, own in zip(rows(comparison), seconds, strict=True)])
    print(table, "", legend(comparison), comparison.signature, "", *verdicts(comparison), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) < 6:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except NegsumError as error:
        sys.exit(str(error))
