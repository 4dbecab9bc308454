"""What an instruction model is asked for each form of summary. docs/results.md says how the wording was chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fairseq_negsum.text.language import LANGUAGES
from fairseq_negsum.writers.reading import Reading

_OWN_WORDS = "Keep close to the speakers' own words."
_ONLY_SUGGESTED = f"{_OWN_WORDS} What was only suggested has not been done. Leave out greetings and thanks."
_AS_SAID = (
    f'{_OWN_WORDS} Report an instruction as "told them to" and a promise as "will". Leave out greetings and thanks.'
)
_THE_CUSTOMER = {
    "en": "The customer", "fr": "Le client", "es": "El cliente", "de": "Der Kunde", "it": "Il cliente",
    "pt": "O cliente",
}  # fmt: skip
NOTES = f"This is one part of a long exchange. Note briefly what was found, planned or changed. {_ONLY_SUGGESTED}"


@dataclass(frozen=True)
class Form:
    request: str
    words: int
    """The most that its summary has."""
    starts: Mapping[str, str] = field(default_factory=dict)
    """By language. Without one, it starts with who spoke first: left alone, a model writes a list or a transcript."""
    bar: float = 0.0
    """The writer errs more often about many speakers, and so must be surer."""

    def asked(self, reading: Reading, words: int) -> tuple[str, str]:
        """The request, which leaves some words for a quotation, and the answer's start."""
        request = self.request.format(words=max(words * 7 // 80 * 10, min(words, 10)))
        if any("private note" in speaker.lower() for speaker in reading.speakers):
            request += " A private note was not said to the customer: call it an internal note."
        if reading.language != "en":
            request += f" Write in {LANGUAGES.get(reading.language, 'English')}."
        start = self.starts.get(reading.language, self.starts.get("en"))
        return request, start or "".join(reading.speakers[:1])


_CHAT = Form(
    "Summarize this chat in plain sentences, in the present tense, in at most {words} words. Say what is asked, what "
    f"the answer is, and what each person says they will do. Copy any paths, names and numbers exactly. {_OWN_WORDS}",
    60,
)
FORMS = {
    "ticket": Form(
        "Summarize this support conversation in plain sentences, in at most {words} words. Say what the customer "
        "wanted, what the agent answered or did, and what the agent said last. Copy any numbers and references "
        f"exactly. {_AS_SAID}",
        80,
        _THE_CUSTOMER,
    ),
    "thread": Form(
        "Summarize this thread in plain sentences, in at most {words} words. Say what the question, problem or plan "
        "was, what the others answered, and what was said about it last. Where a plan changed, give all of the new "
        f"one. Copy any commands, versions and numbers exactly. {_ONLY_SUGGESTED}",
        120,
        bar=0.7,
    ),
    "chat": _CHAT,
    "chat-small": _CHAT,
    "article": Form("Summarize this text in plain sentences, in at most {words} words. Add nothing to it.", 100),
}
