"""Apps' and recognizers' JSON to rows of messages. Each is a path to a list, and where an item has its three parts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import slack
from fairseq_negsum.readers.fields import ARTICLE_FIELDS, DIALOGUE_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.readers.left_out import STRUCK, LeftOut
from fairseq_negsum.readers.markup import html_lines, shown_html
from fairseq_negsum.readers.private import is_shown
from fairseq_negsum.readers.row import ID_FIELDS, Row, field_name, message_runs
from fairseq_negsum.readers.threads import with_replies
from fairseq_negsum.readers.unread import texts_by_path
from fairseq_negsum.text.turns import FORWARDED


class Export(NamedTuple):
    """A path is keys with dots between them. Of several paths, the first that is found counts."""

    name: str
    messages: str
    sign: str
    """What one of the first messages has."""
    speaker: str
    text: str
    time: str = ""
    per_second: int = 1
    tildes: int = 3
    """As in a `Layout`."""
    notice: str = "service"
    """The `type` of what the app wrote."""


EXPORTS = (
    Export("Telegram", "messages", "from_id actor_id", "from from_id", "text", "date"),
    Export("Meta's export", "messages", "timestamp_ms", "sender_name", "content", "timestamp_ms", 1000),
    Export("Discord", "messages", "author.discriminator", "author.nickname author.global_name author.name "
           "author.username", "content", "timestamp", 1, 2, r"(?!None|Default|Reply|(?:0|19|2[03])\b)[A-Z\d][\w.]*"),
    Export("Google Chat", "messages", "creator.name", "creator.name", "text", "created_date", tildes=1),
    Export("Teams chat", "value", "body.contentType", "from.user.displayName from.application.displayName",
           "body.content", "createdDateTime"),
    Export("ShareGPT", "conversations", "value", "from", "value"),
    Export("AssemblyAI", "utterances", "confidence", "speaker", "text", "start", 1000),
    Export("Whisper or the like", "segments chunks", "start timestamp", "speaker", "text", "start timestamp.0"),
    Export("Vibe", "transcript", "stop", "speakerName speaker", "text", "start"),
    Export("whisper.cpp", "transcription", "offsets", "speaker", "text", "offsets.from", 1000),
    Export("Deepgram", "results.utterances", "transcript", "speaker", "transcript", "start"),
    Export("AWS Transcribe", "results.audio_segments", "transcript", "speaker_label", "transcript", "start_time"),
    Export("AWS Transcribe", "results.items", "alternatives", "speaker_label", "alternatives.0.content", "start_time"),
    Export("a recognizer", "results results.channels response.results", "alternatives", "",
           "alternatives.0.transcript"),
    Export("Azure Speech", "recognizedphrases", "offsetInTicks", "speaker", "nBest.0.display", "offsetInTicks", 10**7),
    Export("Azure Speech", "recognizedphrases phrases", "nBest offsetMilliseconds", "speaker", "nBest.0.display text",
           "offsetMilliseconds", 1000),
)  # fmt: skip
_WORDS = Export("", "", "", "speaker speakerTag speakerLabel", "punctuated_word word", "start startTime startOffset")
_CHANNEL = "channel channelTag channel_label"
_META_NOTICE = re.compile(
    r"Liked a message|.{0,60} ?[Rr]eacted \W{1,12} to your message ?|.{1,60} sent an attachment\."
)


def exported(rows: Iterable[Row], fields: Fields, left_out: LeftOut) -> Iterator[Row]:
    """Each row as it is, or as the one or more that it stands for."""
    for run in message_runs(rows, lambda row: _is_post(row.fields), lambda _: False):
        row = run if isinstance(run, Row) else _one_chat(run)
        is_nested = any(isinstance(value, list | dict) for value in row.fields.values())
        parts = is_nested and (_at(row.fields, "chats.list") or _by_column(row, fields))  # Telegram's account.
        for number, part in enumerate(parts if isinstance(parts, list) and parts else [None], 1):
            own = Row.of(f"{row.place}, record {number}", _object(part).items()) if part else row
            own = own.but(format=row.format, file=row.file) if part else own
            try:
                made = _with_messages(own, left_out) if is_nested and not (fields.text and run is row) else own
                yield _with_path(with_replies(own, fields, left_out), fields) if made is own else made
            except NegsumError as error:
                yield own.but(problem=error)


def _is_post(fields: Mapping[str, object]) -> bool:
    """Slack and Discord give bare lists of them."""
    return slack.is_message(fields) or ("channel_id" in fields and _at(fields, "author.discriminator") is not None)


def _one_chat(rows: list[Row]) -> Row:
    return next((row for row in rows if row.problem), Row(rows[0].place, {"messages": [row.fields for row in rows]}))


def _with_path(row: Row, fields: Fields) -> Row:
    """`--text-field` may name a field inside another."""
    if "." not in (name := field_name(fields.text or "")) or name in row.fields:
        return row
    texts = [text for path, text in texts_by_path(row.fields) if path == name]
    return row.but(fields={**row.fields, name: "\n".join(texts)}) if texts else row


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
        return row.but(fields=kept | {"messages": messages}, source=found)
    for export in EXPORTS:
        items = next((own for path in export.messages.split() if isinstance(own := _at(found, path), list)), [])
        if any(_at(item, export.sign) is not None for item in items[:5]):
            messages = _messages(export, items, found, row.place, left_out)
            said = [message for message in messages if message["text"].strip()]
            whole = _at(found, " ".join(("text", *ARTICLE_FIELDS)))  # Then the list may only mark places in that.
            if not isinstance(whole, str) or 2 * sum(len(message["text"]) for message in said) >= len(whole):
                return row.but(fields=kept | {"messages": said}, format=export.name, origin=None, source=found)
    return row


def _messages(export: Export, items: list[Any], whole: object, place: str, left_out: LeftOut) -> list[dict[str, Any]]:
    if is_channels := items is _at(whole, "results.channels"):
        items = [_object(item) | {"channel": n} for n, item in enumerate(items)]
    words = {  # Google's last result repeats all words, with their speakers.
        str((channel, _at(word, _WORDS.time) or n, word.get("word"))): word | {"channel": channel}
        for item, channel in ((item, _at(item, _CHANNEL)) for item in items)
        for n, word in _object(_at(item, "alternatives.0.words")).items()
        if isinstance(word, dict) and (_at(word, _WORDS.speaker) is not None or (is_channels and len(items) > 1))
    }
    export, items = (_WORDS, list(words.values())) if words else (export, items)
    items = [own for item in items for own in (item, *_object(_at(item, "replies")).values())]
    items = [own for own in items if not re.fullmatch(export.notice, str(_at(own, "type"))) and is_shown(own, left_out)]
    messages = [_message(export, item, place, left_out) for item in items]
    if export.name == "Discord":
        people = (own for item in items for own in (_at(item, "author"), *_object(_at(item, "mentions")).values()))
        names = {str(_at(own, "id")): str(_at({"author": own}, export.speaker)) for own in people}
        for own in messages:
            own["text"] = re.sub(r"<@!?(\d+)>", lambda at: names.get(at[1], at[0]), own["text"])
    channels, speakers = [str(_at(own, _CHANNEL)) for own in items], [str(own["speaker"]) for own in messages]
    if len(set(channels) - {"None"}) > 1 and len(set(zip(channels, speakers, strict=True))) > len(set(speakers)):
        are_several = len(set(speakers)) > 1  # Each channel numbers its speakers anew.
        for own, channel, speaker in zip(messages, channels, speakers, strict=True):
            own["speaker"] = f"Speaker {channel.removeprefix('ch_')}" + f".{speaker.split(' ')[-1]}" * are_several
    segments = _object(_at(whole, "results.speaker_labels.segments")).values()
    are_words = words or export.messages == "results.items"
    return _of_words(messages, segments, len(set(channels)) > 1) if are_words else messages


def _message(export: Export, item: object, place: str, left_out: LeftOut) -> dict[str, Any]:
    speaker, text, time = (_at(item, path) for path in (export.speaker, export.text, export.time))
    parts = text if isinstance(text, list) else [text]  # Telegram parts a text at its links and styles.
    struck = [part for part in parts if _at(part, "type") == "strikethrough"]
    left_out.words(STRUCK, " ".join(str(_at(part, "text")) for part in struck))
    kept = (part for part in parts if _at(part, "type") != "strikethrough")
    text = "".join(own for part in kept if isinstance(own := _at(part, "text") or part, str))
    time = _seconds(time, export.per_second) or time
    if author := _at(item, "forwarded_from"):
        speaker = FORWARDED.format(author, speaker)
    if export.name == "Meta's export":  # It writes each byte of UTF-8 as a character.
        with suppress(UnicodeError):
            speaker, text = (str(own or "").encode("latin-1").decode() for own in (speaker, text))
        text = "" if _META_NOTICE.fullmatch(text) else text
    elif _at(item, "body.contentType") == "html":
        text = html_lines(shown_html(text, place, left_out))
    text = left_out.unstruck(text, export.tildes)
    return {"speaker": f"Speaker {speaker}" if isinstance(speaker, int) else speaker, "text": text, "time": time}


def _seconds(time: object, per_second: int = 1) -> str | None:
    number = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)s?", str(time))
    return number and f"{float(number[1]) / per_second:.3f}"


def _of_words(words: list[dict[str, Any]], segments: Iterable[Any], are_channels: bool) -> list[dict[str, Any]]:
    """AWS lists words and marks, and in its older output their speakers apart from them."""
    marked = ((word, own) for own in segments for word in _object(_at(own, "items")).values())
    speakers = {_seconds(_at(word, "start_time")): _at(own, "speaker_label") for word, own in marked}
    turns: list[tuple[dict[str, Any], list[str]]] = []
    for word in words:
        who = word["speaker"] = word["speaker"] or speakers.get(word["time"])
        ends = turns and turns[-1][1][-1].endswith((".", "?", "!"))
        if not turns or (word["time"] and (who != turns[-1][0]["speaker"] or (ends and (not who or are_channels)))):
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
