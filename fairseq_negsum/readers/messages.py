"""Groups a table with one row for each message by conversation."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import AUTHOR_FIELDS, DIALOGUE_FIELDS, SAID_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.readers.row import CONVERSATION_FIELDS, Row, field_names, message_runs
from fairseq_negsum.readers.sides import MARKS
from fairseq_negsum.text.chat_lines import chat_turns
from fairseq_negsum.text.records import guess_kind

logger = logging.getLogger(__name__)

Id = str | None
CONVERSATION = "conversation of"
"""The field that a message gets for its conversation's id. No file's field has a blank in its name."""
_NOT_CONVERSATIONS = re.compile(
    "speaker|sender|user|author|agent|customer|message|utterance|turn|parent|.*reply|comment"
)
CONVERSATION_COLUMNS = (*CONVERSATION_FIELDS, *DIALOGUE_FIELDS[:4], "ticket", "case", "thread", "call")
_SEGMENT = {"start", "end", "stop", "duration", "dur", "text", "id", "speaker", "seek", "tokens", "words", "confidence"}


def group_messages(rows: Iterable[Row], fields: Fields, texts: Sequence[str]) -> Iterator[list[Row]]:
    """The rows of each record: a single one, or a conversation's messages wherever they stand in their file."""
    last = Row("", {})

    def is_message(row: Row) -> bool:
        nonlocal last
        goes_on = "start" in row.fields and (row.file, row.fields.keys()) == (last.file, last.fields.keys())
        last = row if goes_on or _said_field(row, fields, texts) else last  # A later start may look like a year.
        return last is row

    def is_damaged(row: Row) -> bool:
        """It lacks its text, or is like the message before it but for a field such as the speaker."""
        said = row.find(texts)
        is_alike = row.file == last.file and row.fields.keys() < last.fields.keys()
        return not row.is_bare and (said is None or (is_alike and not isinstance(row.fields[said], list)))

    for run in message_runs(rows, is_message, is_damaged):
        yield from [[run]] if isinstance(run, Row) else _conversations(run, fields, texts)


def _said_field(row: Row, fields: Fields, texts: Sequence[str]) -> str | None:
    """The field of what was said, if the row may be a message."""
    if row.problem or row.is_bare:
        return None
    said = row.find(texts if fields.text else (*SAID_FIELDS, *DIALOGUE_FIELDS))
    if said is None or isinstance(row.fields[said], list):
        return None
    surely = row.find((*CONVERSATION_FIELDS, "reactions")) or said in ("utterance", "message", "comment")
    speakers = field_names(fields.speaker, (*SPEAKER_FIELDS, *(AUTHOR_FIELDS if surely else ("name",))))
    is_dated = row.find(["ticket_id"]) and row.find(["created_at"])
    is_comment = said in SAID_FIELDS and (is_dated or (surely and row.fields.keys() & MARKS))
    return said if row.find(speakers) or is_comment or _is_segment(row) else None


def _is_segment(row: Row) -> bool:
    """Of a recording: a text with its start and its end. Beside a start in seconds, figures and codes may stand."""
    is_timed = re.fullmatch(r"(?!(?:19|20)\d\d$)[\d:]+(?:[.,]\d+)?", str(row.fields.get("start")))
    others = [own for name, own in row.fields.items() if name not in (*_SEGMENT, *CONVERSATION_FIELDS)]
    is_in_seconds = isinstance(row.fields.get("start"), float) and not any(
        " " in own for own in others if isinstance(own, str)
    )
    return bool(is_timed and row.find(["end", "stop", "duration", "dur"])) and (
        not others or is_in_seconds or "avg_logprob" in row.fields
    )


def _conversations(found: Sequence[Row], fields: Fields, texts: Sequence[str]) -> Iterable[list[Row]]:
    found = [_checked(row, fields, texts) for row in found]
    rows, summaries = [row for row in found if not row.problem], fields.summaries
    first = next((row for row in rows if _said_field(row, fields, texts)), None)
    if first is None:
        return ([row] for row in found)
    said = _said_field(first, fields, texts)
    found = _in_seconds(found, said or "") if _is_segment(first) else found
    column, ids = _conversation_ids(rows, first, fields, said)
    if ids and len(set(ids)) == len(ids) and not (fields.speaker or _is_segment(first)):
        has_speaker = first.find((*SPEAKER_FIELDS, *AUTHOR_FIELDS[: None if all(ids) else 2]))
        if not has_speaker or any(_is_chat(str(row.fields.get(said or ""))) for row in rows[:20]):
            return ([row] for row in found)  # Each is a whole ticket, and may name who opened it.
    if ids is None and not _is_segment(first) and not first.find(["reactions"]):
        # With a summary each, or with no clear speaker, they are documents that happen to name their author.
        is_clear = fields.speaker or (first.find(SPEAKER_FIELDS) and (fields.text or said in SAID_FIELDS))
        if len(_distinct(rows, summaries)) > 1 or not (is_clear or said in ("utterance", "message")):
            return ([row] for row in found)
        if len(rows) > 1:
            file = first.place.rpartition(", ")[0]
            logger.warning("%s: its rows are read as the messages of one conversation (see --id-field)", file)
    owners: list[Id] = []
    for id_ in ids or [None] * len(rows):  # A sheet may name a conversation in its first row only.
        owners.append(id_ or (owners[-1] if owners else None))
    conversations, problems = _with_broken(found, owners, column)
    for id_, own in conversations.items():
        if id_ not in problems and len(_distinct(own, summaries)) > 1:
            problems[id_] = (
                f"{own[0].place}: the messages of conversation {id_} have different summaries. See --id-field"
            )
        for n, row in enumerate(own):
            kept = {name: value for name, value in row.fields.items() if name == said or name not in texts}
            own[n] = row.but(fields=kept | {CONVERSATION: id_})
        if id_ in problems:
            own[0] = own[0].but(problem=NegsumError(problems[id_]))
    return [*conversations.values(), *([row] for row in found if row.ends_file)]


def _in_seconds(rows: Sequence[Row], said: str) -> Sequence[Row]:
    """Whole numbers that are too large for seconds of speech are Whisper's milliseconds, or Vibe's hundredths."""
    starts = [str(row.fields.get("start", 0)) for row in rows]
    if not all(re.fullmatch(r"\d{1,9}", own) for own in starts):
        return rows
    is_fine = max(map(int, starts)) > 2 * sum(len(str(row.fields.get(said))) for row in rows)
    unit = (100 if "stop" in rows[0].fields else 1000) if is_fine else 1
    return [row.but(fields={**row.fields, "start": int(own) / unit}) for row, own in zip(rows, starts, strict=True)]


def _checked(row: Row, fields: Fields, texts: Sequence[str]) -> Row:
    """It is broken if it has no text, or an id that cannot be read."""
    ids: dict[str, list[str]] = {}
    try:
        names = [name for name in field_names(fields.id, (*CONVERSATION_COLUMNS, "id")) if name in row.fields]
        ids = {name: [row.id([name]) or ""] for name in names if name not in texts}
        row.require(texts, "--text-field")
    except NegsumError as error:
        return row if row.problem else row.but(problem=error, guesses=ids)
    return row


def _with_broken(rows: Sequence[Row], owners: Sequence[Id], column: str) -> tuple[dict[Id, list[Row]], dict[Id, str]]:
    """Each conversation's rows, and why it fails. `owners` has the conversation of each row that is whole.

    A broken row that names no conversation fails those on both sides of it where conversations stand in blocks, and
    else all of them.
    """
    conversations: dict[Id, list[Row]] = {id_: [] for id_ in owners}
    are_blocks = sum(1 for _ in groupby(owners)) == len(conversations) <= len(owners) / 2
    causes, of_all, done = dict[Id, Row](), None, 0
    for row in rows:
        if not row.problem:
            conversations[owners[done]].append(row)
            done += 1
            continue
        named: list[Id] = [own.strip() for own in row.guesses.get(column, ()) if own.strip() in conversations]
        if row.ends_file or not (named or are_blocks):
            of_all = of_all or row
        for id_ in (suspects := named or owners[max(done - 1, 0) : done + 1]):
            causes.setdefault(id_, row)
        conversations[suspects[0]] += [row] * (not row.ends_file)
    causes = (dict.fromkeys(conversations, of_all) if of_all else {}) | causes
    return conversations, {
        id_: f"{row.problem}. So {f'conversation {id_}' if id_ else 'the conversation'} may lack a message"
        for id_, row in causes.items()
    }


def _conversation_ids(rows: Sequence[Row], first: Row, fields: Fields, said: str | None) -> tuple[str, list[Id] | None]:
    """A column that is named for conversations, or else any column of ids that repeats, with its ids."""
    named = [name for name in field_names(fields.id, CONVERSATION_COLUMNS) if name != said]
    others = [name for name in first.fields if name.endswith("_id") and not _NOT_CONVERSATIONS.match(name)]
    for name in named if fields.id else (*named, "id", *others):
        ids = [row.id([name]) for row in rows] if name in first.fields else []
        if name not in named and ids[:2] in (["0", "1"], ["1", "2"]) and all(a != b for a, b in pairwise(ids)):
            continue  # It numbers the turns.
        is_certain = name in named and (said in SAID_FIELDS or fields.speaker)
        if any(ids) and (is_certain or len(set(ids)) < len(ids)):
            return name, ids
    counter = first.find(("id", "turn", "turn_id", "turn_number"))
    starts = [row.id([counter]) == first.id([counter]) for row in rows] if counter else []
    return "", list(map(str, accumulate(starts))) if 1 < sum(starts) < len(rows) and not fields.id else None


def _is_chat(text: str) -> bool:
    return guess_kind(text) == "dialogue" and len({turn.speaker for turn in chat_turns(text)} - {""}) > 1


def _distinct(rows: Sequence[Row], names: Sequence[str]) -> set[str]:
    return {text for row in rows if (name := row.find(names)) and (text := str(row.fields[name] or "").strip())}
