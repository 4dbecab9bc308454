"""The usual names of a corpus's fields, in order of preference, and the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_negsum.readers.row import field_names
from fairseq_negsum.speech.settings import Speech
from fairseq_negsum.text.records import Kind

SUMMARY_FIELDS = (
    "summary", "highlights", "target", "reference", "abstract", "summaries", "references", "summary1",
    "summary_1", "reference1", "reference_1", "general_query_list",
)  # fmt: skip
HYPOTHESIS_FIELDS = (
    "negsum_summary", "hypothesis", "prediction", "generated", "generated_summary", "predicted_summary",
    "system_summary", "pred", "output", "candidate", "summary", "highlights",
)  # fmt: skip
DIALOGUE_FIELDS = (
    "dialogue", "dialog", "conversation", "chat", "transcript", "turns", "utterances", "messages",
    "meeting_transcripts",
)  # fmt: skip
ARTICLE_FIELDS = ("article", "document", "story")
SAID_FIELDS = ("text", "utterance", "message", "content", "body", "comment", "message_body", "message_text")
OTHER_FIELDS = (*SAID_FIELDS, "source", "input", "description")
SPEAKER_FIELDS = (
    "speaker", "sender", "role", "from", "participant", "speaker_name", "sender_name", "speaker_id", "author_type",
    "author_role",
)  # fmt: skip
TIME_FIELDS = (
    "time", "timestamp", "start", "start_time", "starttime", "sent_at", "created_at", "datetime", "date",
    "created", "created_on", "created_datetime", "createddate", "created_time", "sys_created_on", "opened_at", "sent",
)  # fmt: skip
AUTHOR_FIELDS = ("author", "author_name", "name", "user", "username")
"""These name a speaker only where the row is known to be a message: an article has them too."""


@dataclass(frozen=True)
class Fields:
    """What a file uses, where that is not the usual."""

    text: str | None = None
    summary: str | None = None
    id: str | None = None
    speaker: str | None = None
    turn_separator: str | None = None
    encoding: str | None = None
    kind: Kind | None = None
    """An article is read as it stands, whatever it looks like."""
    of_a_system: bool = False
    """A system's summary counts before a reference."""
    speech: Speech | None = None

    @property
    def summaries(self) -> Sequence[str]:
        return field_names(self.summary, (*HYPOTHESIS_FIELDS, *SUMMARY_FIELDS) if self.of_a_system else SUMMARY_FIELDS)

    def texts(self, prefer: str) -> Sequence[str]:
        first, second = (DIALOGUE_FIELDS, ARTICLE_FIELDS)[:: 1 if prefer == "dialogue" else -1]
        return field_names(self.text, (*first, *second, *OTHER_FIELDS))

    @property
    def expected(self) -> list[str]:
        """The names by which a table's header is known."""
        return [*self.texts("dialogue"), *self.summaries, *field_names(self.speaker, SPEAKER_FIELDS)]


USUAL_FIELDS = Fields()
