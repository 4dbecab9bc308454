"""How `check` and `summarize --check` print a check."""

from fairseq_negsum.inference.checking.results import Check


def doubts(check: Check) -> str:
    """On one line."""
    flagged = [f'"{own.text}" ({own.reason})' for own in check.sentences if not own.supported]
    return " ".join(flagged) or ("supported" if check.supported else "the summary is empty")
