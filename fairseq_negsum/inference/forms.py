"""What an instruction model is asked for each form of summary. docs/results.md says how the wording was chosen."""

from dataclasses import dataclass

from fairseq_negsum.text.language import LANGUAGES
from fairseq_negsum.writers.reading import Reading

_RULES = (
    "Keep close to the speakers' own words. What was only asked for or suggested has not been done. Leave out "
    "greetings and thanks."
)
NOTES = f"This is one part of a long exchange. Note in a few plain sentences what was found, planned or changed. {_RULES}"


@dataclass(frozen=True)
class Form:
    request: str
    words: int
    """The most that its summary has."""
    start: str = ""
    """In English. Without one, it starts with who spoke first: left alone, a model writes a list or a transcript."""

    def asked(self, reading: Reading, words: int) -> tuple[str, str]:
        """The request, which leaves some words for a quotation, and the answer's start."""
        request = self.request.format(words=max(words * 7 // 80 * 10, min(words, 10)))
        if any("private note" in speaker.lower() for speaker in reading.speakers):
            request += " A private note was not said to the customer: call it an internal note."
        if reading.language in LANGUAGES.keys() - {"en"}:
            return f"{request} Write in {LANGUAGES[reading.language]}.", ""
        request += " Write in English." * (reading.language != "en")
        return request, self.start or "".join(reading.speakers[:1])


_CHAT = Form(
    "Summarize this chat in one to three plain sentences, in at most {words} words. Say what was asked and what the "
    f"answer was, and who will do what. Copy any paths, names and numbers exactly. {_RULES}",
    60,
)
FORMS = {
    "ticket": Form(
        "Summarize this support conversation in plain sentences, in at most {words} words. Say what the customer "
        "wanted, what the agent answered or did, and what the agent said last. Copy any numbers and references "
        f"exactly. {_RULES}",
        80,
        "The customer",
    ),
    "thread": Form(
        "Summarize this thread in plain sentences, in at most {words} words. Say what the question or problem was, "
        "what the others answered, and what the last messages say. Copy any commands, versions and numbers exactly. "
        + _RULES.replace("asked for or ", ""),
        120,
    ),
    "chat": _CHAT,
    "chat-small": _CHAT,
    "article": Form("Summarize this text in plain sentences, in at most {words} words. Add nothing that it does not say.", 100),
}
