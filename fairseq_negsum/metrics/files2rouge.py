"""Runs the user's own files2rouge."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.metrics.base import Examples
from fairseq_negsum.metrics.examples import plain_summary
from fairseq_negsum.metrics.results import Score, Scores
from fairseq_negsum.metrics.rouge_metric import warn_of_other_scripts
from fairseq_negsum.text.turns import fold_spaces

_LINE = re.compile(r"ROUGE-([12L]) Average_([RPF]): ([\d.]+) \(95%-conf\.int\. ([\d.]+) - ([\d.]+)\)")


def run_files2rouge(hypotheses: Sequence[str], examples: Examples) -> Scores:
    """Its own figures: a bootstrap mean, with no rougeLsum and no scores for single examples."""
    if (program := shutil.which("files2rouge")) is None:
        raise NegsumError("files2rouge is not on PATH. The default backend gives the same ROUGE without it")
    if any(len(references) > 1 for references in examples.references):
        raise NegsumError("files2rouge takes one reference for each summary")
    warn_of_other_scripts(hypotheses, "summaries")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("references.txt", "summaries.txt")]
        # It refuses an empty line, so each side gets a word for that which the other does not hold.
        for path, texts in zip(paths, ([own[0] for own in examples.references], hypotheses), strict=True):
            lines = (fold_spaces(plain_summary(text)) or f"empty0{path.stem}" for text in texts)
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        run = subprocess.run([program, *paths], capture_output=True, text=True, errors="replace", check=False)
    found = {(n, kind): [100 * float(x) for x in values] for n, kind, *values in _LINE.findall(run.stdout)}
    if run.returncode != 0 or len(found) < 9:
        last = (run.stderr.strip() or run.stdout.strip() or "no output").splitlines()[-1]
        raise NegsumError(f"files2rouge gave no scores (status {run.returncode}): {last}")
    measures = {
        f"rouge{n}": Score(f=f, precision=found[n, "P"][0], recall=found[n, "R"][0], low=low, high=high)
        for n in "12L"
        for f, low, high in [found[n, "F"]]
    }
    words = sum(len(text.split()) for text in hypotheses) / len(hypotheses)
    return Scores(
        measures=measures, examples={}, words=words, signature=f"rouge:files2rouge|refs:1|pairs:{len(hypotheses)}"
    )
