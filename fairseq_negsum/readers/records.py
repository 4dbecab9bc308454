"""Rows to records. Every command reads through this."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.captions import caption_turns
from fairseq_negsum.readers.chat_logs import log_turns
from fairseq_negsum.readers.exports import exported
from fairseq_negsum.readers.fields import (
    ARTICLE_FIELDS,
    AUTHOR_FIELDS,
    DIALOGUE_FIELDS,
    SAID_FIELDS,
    SPEAKER_FIELDS,
    SUMMARY_FIELDS,
    USUAL_FIELDS,
    Fields,
)
from fairseq_negsum.readers.findings import Findings
from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.readers.media import RECORDING
from fairseq_negsum.readers.messages import CONVERSATION, group_messages
from fairseq_negsum.readers.private import is_shown, public_lines, public_text, said_to_the_user
from fairseq_negsum.readers.references import summary_texts
from fairseq_negsum.readers.row import ID_FIELDS, Row, field_names, named, unserialized
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.readers.sides import has_sides
from fairseq_negsum.readers.sources import display_name
from fairseq_negsum.readers.threads import thread_turns
from fairseq_negsum.readers.times import in_order, time_of
from fairseq_negsum.readers.unread import unread_paths
from fairseq_negsum.text.chat_lines import chat_turns, text_lines
from fairseq_negsum.text.page_marks import without_page_marks
from fairseq_negsum.text.records import Failure, Kind, Record, guess_kind
from fairseq_negsum.text.turns import Dialogue, Turn, fold_spaces, in_sentences, parse_turn, source_text

logger = logging.getLogger(__name__)

_FILE = re.compile(r"[^\n:]{1,80}\.(?:pdf|docx?|txt|html?|md|wav|mp[34]|json|vtt)|https?://\S+", re.IGNORECASE)


def read_records(
    path: str, fields: Fields = USUAL_FIELDS, *, prefer: Kind = "dialogue", split: str | None = None
) -> Iterator[Record]:
    for record in try_records(path, fields, prefer=prefer, split=split):
        if isinstance(record, Failure):
            raise record.error
        yield record


def try_records(
    path: str, fields: Fields = USUAL_FIELDS, *, prefer: Kind = "dialogue", split: str | None = None
) -> Iterator[Record | Failure]:
    """`prefer` says which field counts where a row has both kinds, and `split` which member of an archive."""
    texts = fields.texts(prefer)
    with Findings(name := display_name(path), fields.kind) as findings, LeftOut(name) as left_out:
        for position, rows in enumerate(record_rows(path, fields, texts, split, left_out)):
            origins = tuple(row.origin for row in rows if row.origin)
            try:
                record = build_record(rows, position, fields, texts, left_out)
                yield findings.counted(replace(record, origins=origins))
            except NegsumError as error:
                ids = map(rows[0].fields.get, (CONVERSATION, *field_names(fields.id, ID_FIELDS)))
                yield Failure(str(next(filter(None, ids), position)).encode(errors="replace").decode(), error, origins)


def record_rows(
    path: str, fields: Fields, texts: Sequence[str], split: str | None = None, left_out: LeftOut | None = None
) -> Iterator[list[Row]]:
    rows = read_rows(path, fields.expected, split, fields.encoding, left_out := left_out or LeftOut(), fields.speech)
    return group_messages(exported(rows, fields, left_out), fields, texts)


def text_record(text: str, position: int, fields: Fields = USUAL_FIELDS) -> Record:
    """A text from Python, read as if it were a file's."""
    with LeftOut(place := f"text {position}") as left_out:
        return build_record([Row(place, {"text": text}, is_bare=True)], position, fields, ["text"], left_out)


def messages_record(messages: Sequence[Mapping[str, object]], position: int) -> Record:
    listed = [dict(message) if isinstance(message, Mapping) else message for message in messages]
    with LeftOut(place := f"text {position}") as left_out:
        return build_record([Row(place, {"messages": listed})], position, USUAL_FIELDS, ["messages"], left_out)


def require_summaries(path: str, fields: Fields, split: str | None) -> None:
    """Explains why a file's records came without a field for summaries."""
    row = next(read_rows(path, fields.expected, split, fields.encoding, speech=fields.speech), None)
    if row is None or row.is_bare or path.endswith(".source"):
        raise NegsumError(
            f"{display_name(path)}: this is plain text, which holds no summaries. Use a corpus with a field "
            "'summary', or a .source file with its .target"
        )
    row.require(fields.summaries, "--summary-field")


def build_record(
    rows: Sequence[Row], position: int, fields: Fields, texts: Sequence[str], left_out: LeftOut | None = None
) -> Record:
    row, left_out = rows[0], left_out or LeftOut()
    name = "text" if row.is_bare else _text_field(row, texts)
    summaries: list[str] = []
    for other in rows:
        if not any(summaries) and (found := other.find(fields.summaries)):
            summaries = summary_texts(other, found, alone=fields.summary is not None)
    if fields.id and not row.is_bare:
        row.require(field_names(fields.id, ()), "--id-field")
    id_ = row.id(
        (CONVERSATION,) if CONVERSATION in row.fields else field_names(None if row.is_bare else fields.id, ID_FIELDS)
    )
    kind: Kind | None = "dialogue" if name in DIALOGUE_FIELDS else "article" if name in ARTICLE_FIELDS else None

    value, turns, format_ = row.fields[name], None, row.format
    if not row.is_bare:
        _check_choice(row, name, fields)
        row = row.but(fields={**row.fields, name: (value := unserialized(value))})
    limits.check_text(sum(_characters(own.fields.get(name)) for own in rows), row.place)
    if isinstance(value, list) and value and isinstance(value[0], Turn):
        turns = tuple(value)
    elif CONVERSATION in row.fields and has_sides(messages := [own.fields for own in rows]):
        turns = thread_turns(messages, {}, row, replace(fields, text=name), left_out)
    elif CONVERSATION in row.fields:
        turns = _said((_turn(own, fields, texts, left_out) for own in rows if is_shown(own.fields, left_out)), left_out)
    elif isinstance(value, list) and not all(isinstance(item, str) for item in value):
        shown = (pair for pair in enumerate(value, 1) if is_shown(pair[1], left_out))
        said = (_listed_turn(row, name, number, item, fields, left_out) for number, item in shown)
        is_ordered = format_ == "e-mail" or "cues" in named(value[0])  # By its quotations, or as `prepare` stored it.
        turns = _said(said, left_out, is_ordered)
    elif isinstance(value, list) and (kind or guess_kind("\n".join(row.texts(name)))) == "dialogue":
        turns = _said(map(parse_turn, public_lines(row.texts(name), left_out)), left_out)
    else:
        text = written = "\n".join(row.texts(name))
        lines = "\n".join(text_lines(text.replace(fields.turn_separator, "\n") if fields.turn_separator else text))
        if row.format == RECORDING:
            turns = caption_turns(text, row.place, left_out)
        elif fields.kind != "article" and (captions := caption_turns(lines, row.place, left_out)) is not None:
            format_, turns = "captions", captions
        elif fields.kind != "article" and name not in ARTICLE_FIELDS and (log := log_turns(lines, left_out)):
            format_, turns = log[0], in_order(log[1], left_out, is_log=True)
        elif "article" not in (fields.kind, kind) and (public := public_text(lines, left_out)) != lines:
            text, row = public, row.but(is_converted=True)
            turns = chat_turns(text) if fields.turn_separator else None
        elif fields.turn_separator:
            turns = chat_turns(lines)
        elif row.is_bare and (text := without_page_marks(text)) != written:
            row = row.but(is_converted=True)
    if turns is not None:
        turns = in_sentences(turns) if any(turn.time for turn in turns) else turns
        text, kind = source_text(turns), "dialogue"
    if not (fields.text or row.is_bare):
        cells = [own.source or (own.origin.cells if own.origin else {}) for own in rows]
        read = (*fields.summaries[:1], *[name] * (not row.source))
        left_out.unread |= dict.fromkeys(unread_paths(cells, read, text))
    converted = row.is_converted or isinstance(value, list) or turns is not None
    id_, summary, others = id_ or str(position), summaries[0] if summaries else None, tuple(summaries[1:])
    return Record(id_, row.place, text, summary, kind, turns, converted, others, format_, asides=row.asides)


def _text_field(row: Row, names: Sequence[str]) -> str:
    """One that is empty or holds a file's name gives way to another."""
    first = row.require(names, "--text-field")
    if first == "comment" and "description" in row.fields.keys() & names:  # A ticket's own text.
        return "description"
    values = ((name, row.fields.get(name)) for name in names if name == first or name not in ("source", "description"))
    return next((name for name, value in values if value is not None and not _FILE.fullmatch(str(value)[:999])), first)


def _characters(value: object) -> int:
    value = value.text if isinstance(value, Turn) else value
    if isinstance(value, dict):
        return _characters(
            value.get(next((name for name in value if str(name).lower() in (*SAID_FIELDS, "value")), ""))
        )
    return sum(map(_characters, value)) if isinstance(value, list) else len(value) if isinstance(value, str) else 0


def _check_choice(row: Row, name: str, fields: Fields) -> None:
    value = row.fields[name]
    if fields.speaker and isinstance(value, str) and unserialized(value) is value:
        row.require(field_names(fields.speaker, ()), "--speaker-field")
    if name == "source" and not fields.text and isinstance(value, str) and len(value.split()) < 4:
        for other, text in row.fields.items():  # Then `source` says where the text is from.
            if isinstance(text, str) and len(text.split()) > 10 and other not in SUMMARY_FIELDS:
                raise NegsumError(f"{row.place}: is the text in 'source' or in {other!r}? Say so with --text-field")


@lru_cache(maxsize=64)
def _warn_of_no_speaker(names: tuple[str, ...]) -> None:
    logger.warning("turns with the fields %s have no speaker. Name one with --speaker-field", ", ".join(names))


def _said(turns: Iterator[Turn], left_out: LeftOut, is_ordered: bool = False) -> tuple[Turn, ...]:
    said = tuple(said_to_the_user([turn for turn in turns if turn.speaker or turn.text], left_out))
    return said if is_ordered else in_order(said, left_out)


def _listed_turn(row: Row, name: str, number: int, item: object, fields: Fields, left_out: LeftOut) -> Turn:
    if isinstance(item, str):
        return parse_turn(row.checked(item))
    message = Row.of(f"{row.place}, turn {number}", item.items() if isinstance(item, dict) else ())
    if message.find((*SAID_FIELDS, "value")) is None:
        if "tool_calls" in message.fields:
            return Turn("", "")
        raise NegsumError(
            f"{row.place}: turn {number} of {name!r} is neither text nor an object with 'speaker' and 'text'"
        )
    if len(message.fields) > 1 and not message.find(field_names(fields.speaker, (*SPEAKER_FIELDS, *AUTHOR_FIELDS))):
        _warn_of_no_speaker(tuple(message.fields))
    if isinstance(parts := message.fields.get("content"), list):  # Texts among pictures and the like.
        texts = (part.get("text") if isinstance(part, dict) else part for part in parts if is_shown(part, left_out))
        message = message.but(fields={**message.fields, "content": " ".join(t for t in texts if isinstance(t, str))})
    return _turn(message, fields, (*SAID_FIELDS, "value"), left_out)


def _turn(message: Row, fields: Fields, texts: Sequence[str], left_out: LeftOut) -> Turn:
    speaker = message.id(field_names(fields.speaker, (*SPEAKER_FIELDS, *AUTHOR_FIELDS)))
    text = message.text(message.require(texts, "--text-field"))
    text = left_out.unstruck(text, 2) if "reactions" in message.fields else text  # Discord's table.
    return Turn.of_lines(fold_spaces(speaker or ""), text.splitlines(), time_of(message.fields))


def read_dialogues(
    path: str, fields: Fields = USUAL_FIELDS, *, need_summaries: bool = False, split: str | None = None
) -> list[Dialogue]:
    """Every record of a corpus, empty ones too, or the one chat of a text file.

    With `need_summaries`, it is an error that the file has no field for them; single records may still lack one.
    """
    records = list(read_records(path, fields, split=split))
    if not records or (len(records) == 1 and not records[0].text.strip() and records[0].summary is None):
        raise NegsumError(f"{display_name(path)}: there is no dialogue in it")
    if (need_summaries or fields.summary) and all(record.summary is None for record in records):
        require_summaries(path, fields, split)
    return [Dialogue(record.id, record.turns, record.summary or "", record.other_summaries) for record in records]
