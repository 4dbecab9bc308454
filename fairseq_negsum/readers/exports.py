"""Apps' and recognizers' JSON to rows of messages. Each is a path to a list, and where an item has its three parts."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import slack
from fairseq_negsum.readers.fields import ARTICLE_FIELDS, DIALOGUE_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.readers.left_out import STRUCK, LeftOut
from fairseq_negsum.readers.markup import html_lines, shown_html
from fairseq_negsum.readers.private import is_shown
from fairseq_negsum.readers.row import ID_FIELDS, Row, message_runs


class Export(NamedTuple):
    """A path is keys with dots between them. Of several paths, the first that is found counts."""

    name: str
    messages: str
    sign: str
    """What one of the first messages has."""
    speaker: str
    text: str
    time: str = ""
    milliseconds: bool = False
    tildes: int = 3
    """As in a `Layout`."""


EXPORTS = (
    Export("Telegram", "messages", "from_id actor_id", "from", "text", "date"),
    Export("Meta's export", "messages", "timestamp_ms", "sender_name", "content", "timestamp_ms", True),
    Export("Discord", "messages", "author.discriminator", "author.nickname author.name", "content", "timestamp",
           tildes=2),
    Export("Google Chat", "messages", "creator.name", "creator.name", "text", "created_date", tildes=1),
    Export("Teams chat", "value", "body.contentType", "from.user.displayName", "body.content", "createdDateTime"),
    Export("ShareGPT", "conversations", "value", "from", "value"),
    Export("AssemblyAI", "utterances", "confidence", "speaker", "text", "start", True),
    Export("Whisper or the like", "segments chunks", "start timestamp", "speaker", "text", "start timestamp.0"),
    Export("whisper.cpp", "transcription", "offsets", "speaker", "text", "offsets.from", True),
    Export("Deepgram", "results.utterances", "transcript", "speaker", "transcript", "start"),
    Export("AWS Transcribe", "results.audio_segments", "transcript", "speaker_label", "transcript", "start_time"),
    Export("AWS Transcribe", "results.items", "alternatives", "speaker_label", "alternatives.0.content", "start_time"),
    Export("a recognizer", "results results.channels", "alternatives", "channelTag", "alternatives.0.transcript"),
    Export("Azure Speech", "recognizedphrases", "nBest", "speaker", "nBest.0.display", "offsetMilliseconds", True),
)  # fmt: skip
_META_NOTICE = re.compile(
    r"Liked a message|.{0,60} ?[Rr]eacted \W{1,12} to your message ?|.{1,60} sent an attachment\."
)


def exported(rows: Iterable[Row], fields: Fields, left_out: LeftOut) -> Iterator[Row]:
    """Each row as it is, or as the one or more that it stands for."""
    for run in message_runs(rows, lambda row: slack.is_message(row.fields), lambda _: False):
        row = run if isinstance(run, Row) else _slack_day(run, left_out)
        is_nested = any(isinstance(value, list | dict) for value in row.fields.values())
        parts = is_nested and (_at(row.fields, "chats.list") or _by_column(row, fields))  # Telegram's account.
        for number, part in enumerate(parts if isinstance(parts, list) and parts else [None], 1):
            own = Row.of(f"{row.place}, record {number}", _object(part).items()) if part else row
            own = replace(own, format=row.format, file=row.file) if part else own
            try:
                yield _with_messages(own, left_out) if is_nested and not fields.text else own
            except NegsumError as error:
                yield replace(own, problem=error)


def _slack_day(rows: list[Row], left_out: LeftOut) -> Row:
    broken = next((row for row in rows if row.problem), None)
    return broken or slack.day_row(rows[0].place.rpartition(", ")[0], [row.fields for row in rows], {}, left_out)


def _by_column(row: Row, fields: Fields) -> list[dict[str, object]]:
    """The rows of a table that is stored as an object of columns, as pandas and datasets write it."""
    columns = {name: _object(column) for name, column in row.fields.items()}
    texts = columns.get(text := row.find(fields.texts("dialogue")) or "", {})
    if len(columns) < 2 or any(column.keys() != texts.keys() for column in columns.values()):
        return []
    is_table = row.find(ID_FIELDS) or "0" in texts or all("\n" in str(own) for own in texts.values())
    return [{name: column[key] for name, column in columns.items()} for key in texts if is_table and text]


def _with_messages(row: Row, left_out: LeftOut) -> Row:
    found = dict(row.fields)
    if slack.is_message(_object(_at(found, "messages.0"))):
        return slack.day_row(row.place.rpartition(", ")[0], _at(found, "messages"), {}, left_out)
    kept = {key: value for key, value in found.items() if key not in (*DIALOGUE_FIELDS, *SPEAKER_FIELDS)}
    texts, speakers = _at(found, "utt utterances dialogue text"), _at(found, "speaker speakers")
    are_parallel = isinstance(texts, list) and isinstance(speakers, list) and len(texts) == len(speakers)
    if are_parallel and all(isinstance(own, str) for own in texts):
        messages = [{"speaker": who, "text": text} for who, text in zip(speakers, texts, strict=True)]
        return replace(row, fields=kept | {"messages": messages})
    for export in EXPORTS:
        items = next((own for path in export.messages.split() if isinstance(own := _at(found, path), list)), [])
        if any(_at(item, export.sign) is not None for item in items[:5]):
            shown = (item for item in items if _at(item, "type") != "service" and is_shown(item, left_out))
            messages = [_message(export, item, row.place, left_out) for item in shown]
            if export.messages == "results.items":
                messages = _of_words(messages, _object(_at(found, "results.speaker_labels.segments")).values())
            said = [message for message in messages if message["text"].strip()]
            whole = _at(found, " ".join(("text", *ARTICLE_FIELDS)))  # Then the list may only mark places in that.
            if not isinstance(whole, str) or 2 * sum(len(message["text"]) for message in said) >= len(whole):
                return replace(row, fields=kept | {"messages": said}, format=export.name, origin=None)
    return row


def _message(export: Export, item: object, place: str, left_out: LeftOut) -> dict[str, Any]:
    speaker, text, time = (_at(item, path) for path in (export.speaker, export.text, export.time))
    parts = text if isinstance(text, list) else [text]  # Telegram parts a text at its links and styles.
    struck = [part for part in parts if _at(part, "type") == "strikethrough"]
    left_out.words(STRUCK, " ".join(str(_at(part, "text")) for part in struck))
    kept = (part for part in parts if _at(part, "type") != "strikethrough")
    text = "".join(own for part in kept if isinstance(own := _at(part, "text") or part, str))
    if export.milliseconds and isinstance(time, int | float) and 0 <= time < 1e13:
        time = time / 1000 if time < 1e11 else f"{datetime.fromtimestamp(time / 1000, UTC):%Y-%m-%d %H:%M:%S}"
    if export.name == "Meta's export":  # It writes each byte of UTF-8 as a character.
        with suppress(UnicodeError):
            speaker, text = (str(own or "").encode("latin-1").decode() for own in (speaker, text))
        text = "" if _META_NOTICE.fullmatch(text) else text
    elif _at(item, "body.contentType") == "html":
        text = html_lines(shown_html(text, place, left_out))
    text = left_out.unstruck(text, export.tildes)
    return {"speaker": f"Speaker {speaker}" if isinstance(speaker, int) else speaker, "text": text, "time": time}


def _of_words(words: list[dict[str, Any]], segments: Iterable[Any]) -> list[dict[str, Any]]:
    """AWS lists words and marks, and in its older output their speakers apart from them."""
    marked = ((word, own) for own in segments for word in _object(_at(own, "items")).values())
    speakers = {str(_at(word, "start_time")): _at(own, "speaker_label") for word, own in marked}
    turns: list[tuple[dict[str, Any], list[str]]] = []
    for word in words:
        who = word["speaker"] = word["speaker"] or speakers.get(str(word["time"]))
        if not turns or (word["time"] and (who != turns[-1][0]["speaker"] or (not who and turns[-1][1][-1] == "."))):
            turns.append((word, []))
        turns[-1][1].append(" " * (word["time"] is not None) + word["text"])
    return [first | {"text": "".join(parts)} for first, parts in turns]


def _object(value: object) -> dict[Any, Any]:
    return dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}


def _at(value: object, paths: str) -> Any:
    for path in paths.split():
        found = value
        for key in path.split("."):
            found = _object(found[:1] if isinstance(found, list) else found).get(0 if key == "0" else key)
        if found is not None:
            return found
    return None
