"""Sentences by a few rules, and as files2rouge has them."""

import re

_TITLES = "|".join(rf"\b{title}" for title in ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Sen", "Rep", "Gov", "Gen", "vs"))
SENTENCE_SPACE = "\u2003"
"""An em space. On an extract's one line, it ends a sentence whose full stop was left behind."""
_BREAK = re.compile(
    # It starts with one set of characters, which `re` can scan for quickly.
    rf"[\n{SENTENCE_SPACE}.!?](?:(?<![.!?])|(?<![.!?].)(?P<more_marks>[.!?]*)[\"'”’)\]]*(?=\s))"
)
_END = re.compile(r"[.!?][\"'”’)\]]*$")
_ABBREVIATION = re.compile(rf"(?:{_TITLES}|\b[A-Z]|\be\.g|\bi\.e)$")


def files2rouge_sentences(summary: str) -> list[str]:
    """files2rouge splits only at a space before a full stop, so raw text stays in one piece."""
    return " ".join(summary.split()).split(" .")


def real_sentences(summary: str) -> list[str]:
    """At line breaks and em spaces, and at `.`, `!` or `?` before a space, except after a title or an initial.

    A few rules rather than a model, so that a score never depends on a download.
    """
    sentences, start = [], 0
    for match in _BREAK.finditer(summary):
        if (
            match[0][0] == "."
            and not match["more_marks"]
            and _ABBREVIATION.search(summary, max(match.start() - 5, 0), match.start())
        ):
            continue
        sentences.append(summary[start : match.end()])
        start = match.end()
    return [*sentences, summary[start:]]


def ends_a_sentence(text: str) -> bool:
    return _END.search(text[-8:]) is not None
