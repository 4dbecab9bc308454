"""A row's one or more reference summaries."""

import re
from collections.abc import Sequence

from fairseq_negsum.readers.row import Row, unserialized

_LISTS = ("summaries", "references")
_NUMBERED = re.compile(r"(summary|reference)_?\d+")


def summary_texts(row: Row, name: str, alone: bool = False) -> list[str]:
    """Without blank ones, but at least one. Unless `name` is to be read `alone`, its numbered and plural kin count too.

    A list under a plural name holds several summaries, and any other list one summary's sentences.
    """
    value = row.fields[name]
    if name == "general_query_list" and isinstance(value, list):  # QMSum's summary is the first answer.
        answer = value[0].get("answer") if value and isinstance(value[0], dict) else None
        return [Row(row.place, {"answer": answer}).text("answer").strip()]
    texts = _texts(row, name)
    if not alone:
        fields = {other: unserialized(value) if other in _LISTS else value for other, value in row.fields.items()}
        others = [other for other, value in fields.items() if other != name and _is_text(value)]
        texts += [text for other in others if _are_kin(name, other) for text in _texts(row, other)]
        if _LISTS[0] in others and name not in _LISTS:  # It repeats the single one, as a rule.
            listed = _texts(row, _LISTS[0])
            texts = listed if listed[:1] == texts else texts + [text for text in listed if text not in texts]
    return list(filter(None, texts)) or [""]


def summary_fields(summary: str, others: Sequence[str]) -> dict[str, object]:
    """As a prepared folder's records hold them."""
    return {"summary": summary} | ({"summaries": [summary, *others]} if others else {})


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))


def _are_kin(name: str, other: str) -> bool:
    return (match := _NUMBERED.fullmatch(other)) is not None and name.rstrip("_0123456789") == match[1]


def _texts(row: Row, name: str) -> list[str]:
    if name in _LISTS:
        return [text.strip() for text in row.but(fields={name: unserialized(row.fields[name])}).texts(name)]
    return ["\n".join(text.strip() for text in row.texts(name))]
