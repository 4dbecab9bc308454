"""Where ROUGE-L and the entailment score end a summary's sentences. The rules stay fixed, so that scores do."""

import re

from fairseq_negsum.text.sentences import SENTENCE_SPACE

_TITLES = "|".join(rf"\b{title}" for title in ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Sen", "Rep", "Gov", "Gen", "vs"))
_BREAK = re.compile(
    # It starts with one set of characters, which `re` can scan for quickly.
    rf"[\n{SENTENCE_SPACE}.!?](?:(?<![.!?])|(?<![.!?].)(?P<more_marks>[.!?]*)[\"'”’)\]]*(?=\s))"
)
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
