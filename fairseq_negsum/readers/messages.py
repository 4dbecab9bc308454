"""Groups a table with one row for each message by conversation."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import AUTHOR_FIELDS, DIALOGUE_FIELDS, SAID_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.readers.row import CONVERSATION_FIELDS, Row, field_names
from fairseq_negsum.text.chat_lines import chat_turns
from fairseq_negsum.text.records import guess_kind

logger = logging.getLogger(__name__)

CONVERSATION = "conversation of"
"""The field that a message gets for its conversation's id. No file's field has a blank in its name."""
_NOT_CONVERSATIONS = re.compile(
    "speaker|sender|user|author|agent|customer|message|utterance|turn|parent|.*reply|comment"
)
_CONVERSATIONS = (*CONVERSATION_FIELDS, *DIALOGUE_FIELDS[:4], "ticket", "case", "thread", "call")
_SEGMENT = {"start", "end", "duration", "dur", "text", "id", "speaker", "seek", "tokens", "words", "confidence"}


def group_messages(rows: Iterable[Row], fields: Fields, texts: Sequence[str]) -> Iterator[list[Row]]:
    """The rows of each record: a single one, or a conversation's messages wherever they stand in their file."""
    file = None

    def file_of_messages(row: Row) -> str | None:
        nonlocal file
        own = row.place.rpartition(", ")[0]
        if row.problem is None or own != file:  # A broken row does not part the messages around it.
            file = own if _said_field(row, fields, texts) else None
        return file

    for name, run in groupby(rows, file_of_messages):
        if name is None:
            yield from ([row] for row in run)
        else:
            found = list(run)
            yield from _conversations(name, [row for row in found if row.problem is None], fields, texts)
            yield from ([row] for row in found if row.problem)


def _said_field(row: Row, fields: Fields, texts: Sequence[str]) -> str | None:
    """The field of what was said, if the row may be a message."""
    if row.problem or row.is_bare:
        return None
    said = row.find(texts if fields.text else (*SAID_FIELDS, *DIALOGUE_FIELDS))
    if said is None or isinstance(row.fields[said], list):
        return None
    surely = row.find((*CONVERSATION_FIELDS, "reactions")) or said in ("utterance", "message", "comment")
    speakers = field_names(fields.speaker, (*SPEAKER_FIELDS, *(AUTHOR_FIELDS if surely else ("name",))))
    is_comment = row.find(["ticket_id"]) and row.find(["created_at"]) and said in SAID_FIELDS
    return said if row.find(speakers) or is_comment or _is_segment(row) else None


def _is_segment(row: Row) -> bool:
    """Of a recording: a text with its start and its end, and little else."""
    is_timed = re.fullmatch(r"(?!(?:19|20)\d\d$)[\d:]+(?:[.,]\d+)?", str(row.fields.get("start")))
    return bool(is_timed and row.find(["end", "duration", "dur"])) and (
        row.fields.keys() <= {*_SEGMENT, *CONVERSATION_FIELDS} or "avg_logprob" in row.fields
    )


def _conversations(file: str, rows: Sequence[Row], fields: Fields, texts: Sequence[str]) -> Iterable[list[Row]]:
    first, summaries = rows[0], fields.summaries
    said = _said_field(first, fields, texts)
    ids = _conversation_ids(rows, fields, said)
    if ids and len(set(ids)) == len(ids) and not (fields.speaker or _is_segment(first)):
        has_speaker = first.find((*SPEAKER_FIELDS, *AUTHOR_FIELDS[: None if all(ids) else 2]))
        if not has_speaker or any(_is_chat(str(row.fields.get(said or ""))) for row in rows[:20]):
            return ([row] for row in rows)  # Each is a whole ticket, and may name who opened it.
    if ids is None and not _is_segment(first) and not first.find(["reactions"]):
        # With a summary each, or with no clear speaker, they are documents that happen to name their author.
        is_clear = fields.speaker or (first.find(SPEAKER_FIELDS) and (fields.text or said in SAID_FIELDS))
        if len(_distinct(rows, summaries)) > 1 or not (is_clear or said in ("utterance", "message")):
            return ([row] for row in rows)
        if len(rows) > 1:
            logger.warning("%s: its rows are read as the messages of one conversation (see --id-field)", file)
    conversations: dict[str | None, list[Row]] = {}
    current = None
    for number, row in enumerate(rows):
        current = (ids[number] if ids else None) or current  # A sheet may name a conversation in its first row only.
        kept = {name: value for name, value in row.fields.items() if name == said or name not in texts}
        conversations.setdefault(current, []).append(replace(row, fields=kept | {CONVERSATION: current}))
    for id_, own in conversations.items():
        if len(_distinct(own, summaries)) > 1:
            cause = f"{own[0].place}: the messages of conversation {id_} have different summaries. See --id-field"
            own[0] = replace(own[0], problem=NegsumError(cause))
    return conversations.values()


def _conversation_ids(rows: Sequence[Row], fields: Fields, said: str | None) -> list[str | None] | None:
    """From a column that is named for conversations, or else from any column of ids that repeats."""
    first = rows[0]
    named = [name for name in field_names(fields.id, _CONVERSATIONS) if name != said]
    others = [name for name in first.fields if name.endswith("_id") and not _NOT_CONVERSATIONS.match(name)]
    for name in named if fields.id else (*named, "id", *others):
        ids = [row.id([name]) for row in rows] if name in first.fields else []
        if name not in named and ids[:2] in (["0", "1"], ["1", "2"]) and all(a != b for a, b in pairwise(ids)):
            continue  # It numbers the turns.
        is_certain = name in named and (said in SAID_FIELDS or fields.speaker)
        if any(ids) and (is_certain or len(set(ids)) < len(ids)):
            return ids
    counter = first.find(("id", "turn", "turn_id", "turn_number"))
    starts = [row.id([counter]) == first.id([counter]) for row in rows] if counter else []
    return list(map(str, accumulate(starts))) if 1 < sum(starts) < len(rows) and not fields.id else None


def _is_chat(text: str) -> bool:
    return guess_kind(text) == "dialogue" and len({turn.speaker for turn in chat_turns(text)} - {""}) > 1


def _distinct(rows: Sequence[Row], names: Sequence[str]) -> set[str]:
    return {text for row in rows if (name := row.find(names)) and (text := str(row.fields[name] or "").strip())}
