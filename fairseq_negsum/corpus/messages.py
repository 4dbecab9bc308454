"""Groups a table with one row for each message by conversation."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from fairseq_negsum.corpus.fields import AUTHOR_FIELDS, CONVERSATION_FIELDS, SAID_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.corpus.row import Row, field_names

CONVERSATION = "conversation of"
"""The field that a message gets for its conversation's id. No file's field has a blank in its name."""


def group_messages(rows: Iterable[Row], fields: Fields, texts: Sequence[str]) -> Iterator[list[Row]]:
    """The rows of each record: a single one, or a conversation's messages wherever they stand in their file."""

    def file_of_message(row: Row) -> str | None:
        return row.place.rpartition(", ")[0] if _is_message(row, fields, texts) else None

    for file, run in groupby(rows, file_of_message):
        if file is None:
            yield from ([row] for row in run)
        else:
            yield from _conversations(list(run), fields, texts)


def _is_message(row: Row, fields: Fields, texts: Sequence[str]) -> bool:
    if row.problem or row.is_whole_file:
        return False
    said = row.find([name for name in texts if name in SAID_FIELDS or fields.text])
    if said is None or isinstance(row.fields[said], list):
        return False
    surely = row.find(CONVERSATION_FIELDS) or said in ("utterance", "message")
    return row.find(field_names(fields.speaker, (*SPEAKER_FIELDS, *(AUTHOR_FIELDS if surely else ())))) is not None


def _conversations(messages: Sequence[Row], fields: Fields, texts: Sequence[str]) -> Iterable[list[Row]]:
    # Beside a column of messages, one called `conversation` holds ids, and one called `source` no text.
    labels = [name for name in texts if name not in SAID_FIELDS and not fields.text]
    ids = [
        message.id(field_names(fields.id, (*CONVERSATION_FIELDS, "conversation", "dialogue", "dialog", "chat")))
        for message in messages
    ]
    if not any(ids):  # `id` numbers the conversations if it repeats, else the messages of a single one.
        ids = [message.id() for message in messages]
        ids = ids if len(set(ids)) < len(ids) else [None] * len(ids)
    conversations: dict[str | None, list[Row]] = {}
    current = None
    for id_, message in zip(ids, messages, strict=True):
        current = id_ or current  # A spreadsheet may name the conversation in its first row only.
        kept = {name: value for name, value in message.fields.items() if name not in labels}
        conversations.setdefault(current, []).append(Row(message.place, kept | {CONVERSATION: current}))
    return conversations.values()
