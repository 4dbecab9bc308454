"""A comparison as text, Markdown, LaTeX, CSV or JSON."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from statistics import stdev
from typing import Any

from fairseq_negsum.base.escaping import inert_cell, inert_markdown
from fairseq_negsum.metrics.results import Compared

SIGNIFICANCE = 0.05
TITLES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeLsum": "ROUGE-Lsum",
    "bertscore": "BERTScore",
    "check": "Check",
    "entailment": "Entailment",
    "questeval": "QuestEval",
}
_LATEX = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def rows(
    comparison: Compared, cell: str = "{f:.2f}{mark} ({low:.2f} to {high:.2f})", star: str = "*"
) -> list[list[str]]:
    """With a header. The first column is not escaped."""
    table = [["system", *_titles(comparison), "words"]]
    for name, scores in comparison.systems.items():
        runs, p_values = comparison.runs[name], comparison.p_values.get(name, {})
        table.append([" ".join(name.split()) + (f" (mean of {runs})" if runs > 1 else "")])
        for measure, score in scores.measures.items():
            table[-1].append(cell.format(mark=star * (p_values.get(measure, 1) < SIGNIFICANCE), **asdict(score)))
        table[-1].append(f"{scores.words:.1f}")
    return table


def run_rows(comparison: Compared) -> list[list[str]]:
    """As `rows`, for the systems with several runs. Empty where there is none."""
    table = [
        [" ".join(name.split())]
        + [f"{', '.join(f'{run:.2f}' for run in own)} (sd {stdev(own):.2f})" for own in scores.by_run.values()]
        for name, scores in comparison.systems.items()
        if comparison.runs[name] > 1
    ]
    return table and [["each run", *_titles(comparison)], *table]


def _titles(comparison: Compared) -> list[str]:
    return [TITLES[measure] for measure in next(iter(comparison.systems.values())).measures]


def legend(comparison: Compared) -> str:
    has_runs = max(comparison.runs.values()) > 1
    test = "paired bootstrap" + ", and Welch's test with the runs' variance" * has_runs
    tested = f" * differs from the first row with p < {SIGNIFICANCE} ({test})." if comparison.p_values else ""
    return f"With 95% intervals{' over examples and runs' * has_runs}.{tested}"


def aligned(table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def spreadsheet(table: Iterable[Iterable[object]]) -> str:
    """CSV in which no text can be taken for a formula, also where it is opened with another separator."""
    text = io.StringIO()
    safe = ([inert_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in table)
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue()


def _text(comparison: Compared) -> str:
    tables = map(aligned, filter(None, (rows(comparison), run_rows(comparison))))
    return "\n\n".join([*tables, f"{legend(comparison)}\n{comparison.signature}"])


def _markdown(comparison: Compared) -> str:
    def laid_out(table: Sequence[Sequence[str]]) -> str:
        header, *body = (list(map(inert_markdown, row)) for row in table)
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))

    signature = comparison.signature.replace("`", "")
    tables = map(laid_out, filter(None, (rows(comparison), run_rows(comparison))))
    return "\n\n".join([*tables, legend(comparison).replace("*", r"\*"), f"`{signature}`"])


def _latex(comparison: Compared) -> str:
    def escaped(text: str) -> str:
        return "".join(f"\\{_LATEX[c]}{{}}" if c in _LATEX else f"\\{c}" if c in "#$%&_{}" else c for c in text)

    table = rows(comparison, r"{f:.2f}{mark} {{\scriptsize [{low:.2f}, {high:.2f}]}}", "$^{*}$")
    header, *body = (" & ".join([f"{{{escaped(row[0])}}}", *row[1:]]) + r" \\" for row in table)
    start = rf"\begin{{tabular}}{{{'l' * len(table[0])}}}"
    notes = [f"% {note}" for note in (legend(comparison), comparison.signature, *map(" & ".join, run_rows(comparison)))]
    return "\n".join([*notes, start, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"])


def _csv(comparison: Compared) -> str:
    header = "system runs measure f precision recall low high p signature words sd each_run"
    table: list[list[object]] = [list(header.split())]
    for name, scores in comparison.systems.items():
        for measure in scores.measures:
            *values, sd, runs = _figures(comparison, name, measure).values()
            *numbers, words, sd = (None if value is None else round(value, 4) for value in (*values, scores.words, sd))
            each = " ".join(f"{run:.4f}" for run in runs)
            table.append([name, comparison.runs[name], measure, *numbers, comparison.signature, words, sd, each])
    return spreadsheet(table).rstrip("\n")


def _json(comparison: Compared) -> str:
    systems = [
        {"name": name, "runs": comparison.runs[name], "words": scores.words}
        | {measure: _figures(comparison, name, measure) for measure in scores.measures}
        for name, scores in comparison.systems.items()
    ]
    return json.dumps({"systems": systems, "signature": comparison.signature}, ensure_ascii=False)


def _figures(comparison: Compared, name: str, measure: str) -> dict[str, Any]:
    scores, p = comparison.systems[name], comparison.p_values.get(name, {}).get(measure)
    runs = scores.by_run[measure]
    return asdict(scores[measure]) | {"p": p, "sd": stdev(runs) if len(runs) > 1 else None, "each_run": runs}


FORMATS: dict[str, Callable[[Compared], str]] = {
    "text": _text,
    "markdown": _markdown,
    "latex": _latex,
    "csv": _csv,
    "json": _json,
}
