"""Reads summaries, and pairs a system's with their references."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fairseq_negsum.corpus.fields import SUMMARY_FIELDS, USUAL_FIELDS
from fairseq_negsum.corpus.records import summary_text
from fairseq_negsum.corpus.row import field_names
from fairseq_negsum.corpus.rows import read_rows
from fairseq_negsum.corpus.sources import display_name
from fairseq_negsum.corpus.text import split_lines
from fairseq_negsum.errors import NegsumError

_HYPOTHESIS_FIELDS = ("hypothesis", "prediction", *SUMMARY_FIELDS)
_HYPOTHESIS_LINE = re.compile(r"^D-(\d+)\t(?:-?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan)(?:\t|$))?(.*)$", re.MULTILINE)
_TARGET_LINE = re.compile(r"^T-(\d+)\t(.*)$", re.MULTILINE)
_FAIRSEQ_OUTPUT = re.compile(r"^[STHDP]-\d+\t|^\d{4}-\d\d-\d\d \S+ \| [A-Z]+ \| fairseq", re.MULTILINE)


@dataclass(frozen=True)
class Summaries:
    file: str
    texts: list[str]
    ids: list[str] | None = None
    """None unless every summary has one."""


def read_hypotheses(path: str, field: str | None = None) -> Summaries:
    """fairseq's output, one summary a line, or a structured file."""
    return _read(path, field, _HYPOTHESIS_FIELDS, "--hypothesis-field", _HYPOTHESIS_LINE, "D")


def read_references(path: str, field: str | None = None) -> Summaries:
    """A corpus, one summary a line, or the `T-` lines of fairseq's output."""
    return _read(path, field, SUMMARY_FIELDS, "--summary-field", _TARGET_LINE, "T")


def pair_summaries(hypotheses: Summaries, references: Summaries) -> list[tuple[str, str]]:
    """(hypothesis, reference) in the references' order: by id where both have ids, else by position."""
    if len(hypotheses.texts) != len(references.texts):
        raise NegsumError(
            f"{hypotheses.file} has {len(hypotheses.texts):,} summaries, but {references.file} has "
            f"{len(references.texts):,}. If `prepare` skipped or limited records, use the references that it "
            "wrote into the prepared folder, such as test.jsonl"
        )
    if hypotheses.ids is None or references.ids is None or hypotheses.ids == references.ids:
        return list(zip(hypotheses.texts, references.texts, strict=True))
    for summaries in (hypotheses, references):
        repeated, count = Counter(summaries.ids).most_common(1)[0]
        if count > 1:
            raise NegsumError(
                f"{summaries.file}: id {repeated!r} stands {count} times, so {hypotheses.file} and "
                f"{references.file} cannot be matched by id. Put both in the same order"
            )
    by_id = dict(zip(hypotheses.ids, hypotheses.texts, strict=True))
    if missing := [id_ for id_ in references.ids if id_ not in by_id]:
        raise NegsumError(
            f"{hypotheses.file} lacks {len(missing):,} of the {len(references.ids):,} ids in "
            f"{references.file}, first {missing[0]!r}"
        )
    return [(by_id[id_], text) for id_, text in zip(references.ids, references.texts, strict=True)]


def _read(
    path: str, field: str | None, usual: tuple[str, ...], flag: str, line: re.Pattern[str], letter: str
) -> Summaries:
    name, names = display_name(path), field_names(field, usual)
    rows = list(read_rows(path, [*names, *USUAL_FIELDS.expected]))
    if len(rows) == 1 and rows[0].is_whole_file and not Path(path).is_dir():
        text = rows[0].text("text")
        is_fairseq = _FAIRSEQ_OUTPUT.search(text)
        summaries = Summaries(name, _fairseq_lines(text, name, line, letter) if is_fairseq else split_lines(text))
    else:
        ids = [id_ for row in rows if (id_ := row.id()) is not None]
        texts = [summary_text(row, "text" if row.is_whole_file else row.require(names, flag)) for row in rows]
        summaries = Summaries(name, texts, ids if len(ids) == len(rows) else None)
    if not summaries.texts:
        raise NegsumError(f"{name}: there is no summary in it")
    return summaries


def _fairseq_lines(text: str, name: str, line: re.Pattern[str], letter: str) -> list[str]:
    """fairseq prints examples in batch order, and with --nbest the best one of each first."""
    by_index: dict[int, str] = {}
    for index, summary in line.findall(text):
        by_index.setdefault(int(index), summary)
    if not by_index:
        raise NegsumError(
            f"{name}: this is fairseq's output, but it has no {letter}- lines. Did decoding fail, or run with --quiet?"
        )
    missing = next((index for index in range(len(by_index)) if index not in by_index), None)
    if missing is not None:
        raise NegsumError(
            f"{name}: there is no line {letter}-{missing}, though there is {letter}-{max(by_index)}. "
            "Decoding did not finish, or this is one shard of it"
        )
    return [by_index[index] for index in range(len(by_index))]
