"""How `check` and `summarize --check` print a check."""

from dataclasses import asdict
from typing import Any

from fairseq_negsum.inference.checking.results import Check
from fairseq_negsum.text.records import Record


def as_json(check: Check, record: Record) -> dict[str, Any]:
    return asdict(check) | ({"text": record.text} if record.is_converted else {})


def doubts(check: Check) -> str:
    """On one line."""
    flagged = [f'"{own.text}" ({own.reason})' for own in check.sentences if not own.supported]
    return " ".join(flagged) or ("supported" if check.supported else "the summary is empty")
