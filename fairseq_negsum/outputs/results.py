"""An input's result as the JSON object that `--json`, `--out` and the server all start from."""

from dataclasses import asdict
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.checking.results import Check
from fairseq_negsum.inference.engine import Statement, Summary
from fairseq_negsum.text.records import Failure, Record
from fairseq_negsum.text.turns import fold_spaces

Result = dict[str, Any]


def of_summary(item: Record | Failure, result: Summary | NegsumError) -> Result:
    if isinstance(result, NegsumError):
        return {"id": item.id, "summary": "", "error": str(result)}
    found = result.to_dict()
    return {"id": item.id} | found | (_converted_text(item) if found.keys() != {"summary"} else {})


def of_check(item: Record | Failure, result: Check | NegsumError) -> Result:
    if isinstance(result, NegsumError):
        return {"id": item.id, "score": None, "sentences": [], "error": str(result)}
    return {"id": item.id} | asdict(result) | _converted_text(item)


def line(result: Result) -> str:
    """As `summarize` or `check` prints it."""
    verdict = None if result.get("score") is None else (f"{result['score']:.2f}", doubts(result))
    if "summary" in result:
        return "\t".join([result["summary"], *(verdict or ())])
    score, said = verdict or ("", "not checked")
    return f"{score}\t{fold_spaces(result['id'])}\t{said}"


def doubts(result: Result) -> str:
    """A check's verdict on one line."""
    doubted = (f'"{own["text"]}" ({own["reason"]})' for own in result["sentences"] if not own["supported"])
    return " ".join(doubted) or ("supported" if result["sentences"] else "the summary is empty")


def statements(result: Result) -> list[Statement]:
    return [Statement(**own) for own in result.get("statements") or ()]


def place(statement: Statement) -> str:
    """An article has no turns, and a sentence may rest on nothing."""
    return statement.place if statement.turns else "in the text" if statement.quotes else "no evidence found"


def _converted_text(item: Record | Failure) -> Result:
    """What the offsets refer to, where that is not the file's own text."""
    return {"text": item.text} if isinstance(item, Record) and item.is_converted else {}
