"""An opening message and its replies to turns, whether these are a list, repeated columns or a journal in one cell."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fairseq_negsum.readers.fields import ARTICLE_FIELDS, DIALOGUE_FIELDS, SAID_FIELDS, SPEAKER_FIELDS, Fields
from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.readers.markup import message_text
from fairseq_negsum.readers.private import is_shown
from fairseq_negsum.readers.row import ID_FIELDS, Row, field_name, named, unserialized
from fairseq_negsum.readers.sides import AUTHORS, MARKS, REQUESTERS, labels
from fairseq_negsum.readers.times import in_order, time_of
from fairseq_negsum.text.chat_lines import TIME
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import WORD

Message = Mapping[str, Any]
_REPLIES = re.compile(
    r"(?:(?:additional|(?:comments_and_)?work|internal|private|public|close|resolution|issue|ticket|case)_?)?"
    r"(?:comments?|repl(?:y|ies)|notes|threads|discussions|journals|conversations|(?:conversation_)?parts)(?:_?\(?\d+\)?)?"
)
_LISTS = ("nodes", "edges", "node", "data", "values", "results", "records", "display_value")
_AROUND = ("ticket", "issue", "fields", "_embedded")
_OPENINGS = ("description", "description_text", "body", "text", "content", "subject", "title", "short_description",
             "summary")  # fmt: skip
_TEXTS = (*SAID_FIELDS, "body_text", "plain_body", "html_body", "body_html", "commentbody", "note", "notes")
_PRIVATE = re.compile(r"(?i)^(?!comments_and).*(?:work|internal|private|arbeit|travail|trabajo)")
_WHOLE = "from a text"  # A reply's field, where it was cut from one. No file's field has a blank in its name.
_STAMP = rf"(?P<time>(?=[^;\n]{{0,12}}\d)[^;\n]{{6,24}}?{TIME})"
_CELL = re.compile(rf"(?s){_STAMP}; ?(?P<author>[^;\n]*);(?P<text>.*)")  # Jira's.
_ENTRY = re.compile(rf"(?m)^{_STAMP}\s[-–]\s(.{{1,80}}?)\s\(((?:[^()\n]|\([^()\n]*\)){{1,60}})\)[^\S\n]*$")


def with_replies(row: Row, fields: Fields, left_out: LeftOut) -> Row:
    """A ticket or an issue with its turns under `messages`, and any other row as it is."""
    ticket, chosen = dict[str, Any](row.fields), field_name(fields.text or "")
    for name in filter(ticket.get, _AROUND):
        ticket |= named(ticket[name])
    names = [name for name in ticket if _holds_replies(name, ticket) and name.startswith(chosen)]
    opening = named(ticket["source"]) if isinstance(ticket.get("source"), dict) and "body" in ticket["source"] else {}
    if not (names or opening) or fields.kind == "article" or (chosen and chosen not in names):
        return row
    if not chosen and any(ticket.get(name) for name in (*ARTICLE_FIELDS, *DIALOGUE_FIELDS) if name not in names):
        return row
    are_repeated = any("(2)" in name for name in names)
    if are_repeated and row.origin:  # In a row's fields, the first of them is unreadable.
        ticket |= named(row.origin.cells)
    is_ticket = ticket.keys() & {"description", "short_description"} and not row.find((*SPEAKER_FIELDS, "author"))
    replies, source = dict[object, Message](), dict(row.fields)
    for name in names:
        row.checked(ticket[name] if isinstance(ticket[name], str) else "")
        found = list(_replies(name, ticket[name], bool(chosen or are_repeated or (is_ticket and name != "notes"))))
        replies |= {own.get(_WHOLE) or (name, n): own for n, own in enumerate(found)}  # One may stand in two journals.
        source[name] = None if found and all(_WHOLE in own for own in found) else source.get(name)
    id_ = {} if fields.id else {"id": Row(row.place, ticket).id(("issue_key", "key", "iid", "number", *ID_FIELDS))}
    if not (replies or opening or (is_ticket and ticket.keys() & REQUESTERS)):
        return row.but(fields={**row.fields, **id_}) if is_ticket else row
    text = next((ticket[name] for name in _OPENINGS if name not in names and ticket.get(name)), None)
    author = ticket.get("author") or ticket.get("user") or ticket.get("created_by")
    opening = {"time": time_of(ticket)} | (opening or {"text": text, "author": author, "opens": True})
    turns = thread_turns([*replies.values()], {} if chosen else opening, Row(row.place, ticket), fields, left_out)
    kept = {name: own for name, own in row.fields.items() if name not in (*fields.texts("dialogue"), *SPEAKER_FIELDS)}
    kept |= {chosen or "messages": list(turns)} | id_
    return row.but(fields=kept, is_bare=False, source=source, format="a thread")


def thread_turns(
    replies: list[Message], opening: Message, ticket: Row, fields: Fields, left_out: LeftOut
) -> tuple[Turn, ...]:
    """A helpdesk may repeat the opening as the first reply. Until it is labelled, a turn has its message's number."""

    def turn(message: Message, number: int) -> Turn:
        names = (field_name(fields.text or "text"), *_TEXTS)
        said = next((own for name in names if (own := message.get(name)) and isinstance(own, str | dict)), "")
        text = message_text(ticket.checked(said) if isinstance(said, str) else said, ticket.place, left_out)
        return Turn.of_lines(str(number), ticket.checked(text).splitlines(), time_of(message))

    messages = [opening, *(own for own in replies if is_shown(own, left_out) and own.get("system") is not True)]
    first, *rest = (turn(own, number) for number, own in enumerate(messages))
    turns = list(in_order([own for own in rest if own.text], left_out))
    turns.sort(key=lambda own: messages[int(own.speaker)].keys() & {"column", _WHOLE} == {"column"})  # Closing notes.
    if first.text and not (turns and WORD.findall(turns[0].text) == WORD.findall(first.text)):
        turns.insert(0, *in_order([first], left_out))
    found = labels([messages[int(own.speaker)] for own in turns], ticket.fields, fields.speaker)
    if found[:2] and found[0] is None:  # It has no author but the customer, who writes next.
        turns[:2], found = [Turn.of_lines("", [*turns[0].lines, *turns[1].lines], turns[1].time)], found[1:]
    return tuple(replace(own, speaker=ticket.checked(label or "")) for own, label in zip(turns, found, strict=True))


def _holds_replies(name: str, ticket: Message) -> bool:
    """By its name, as a journal, or as messages that say which side they are from or that follow a description."""
    if _REPLIES.fullmatch(name):
        return not isinstance(ticket[name], int | float)
    if isinstance(value := ticket[name], str):
        entry = " - " in value and _ENTRY.search(value.lstrip(), 0, 300)
        return bool(entry and re.search("(?i)comments|notes", entry[3]))
    first = named(value[0]) if isinstance(value, list) and value else {}
    is_said = any(re.search(r"\w\s", str(first.get(key))) or name in DIALOGUE_FIELDS for key in first.keys() & _TEXTS)
    follows = "description" in ticket and first.keys() & AUTHORS and time_of(first)
    return is_said and bool(first.keys() & MARKS or follows)


def _replies(name: str, value: Any, is_any_text: bool) -> Iterator[Message]:
    """Those to replies too. A plain text is one only where `is_any_text`: a corpus may have a column of remarks."""
    value, private = unserialized(value), {"private": True} if _PRIVATE.match(name) else {}
    if isinstance(value, list):
        yield from (own for item in value for own in _replies(name, item, is_any_text))
    elif isinstance(value, dict):
        own = named(value)
        if is_message := any(isinstance(own.get(key), str) for key in _TEXTS) or "type" in named(own.get("body")):
            yield private | own
        for key, inner in own.items():
            if (key in _LISTS and not is_message) or (_REPLIES.fullmatch(key) and isinstance(inner, list | dict)):
                yield from _replies(name, inner, is_any_text)
    elif isinstance(value, str) and (cell := _CELL.fullmatch(value.strip())):
        yield cell.groupdict() | {_WHOLE: None}
    elif isinstance(value, str):
        above, *parts = _ENTRY.split(re.sub("\r\n?", "\n", value).strip())
        if re.search(r"[^\W\d]", above) and (is_any_text or parts):
            column = re.sub(r"[\W\d_]+", " ", name).strip().capitalize()
            yield {"text": above, "column": column} | private | ({_WHOLE: None} if parts else {})
        for n in range(len(parts) - 4, -1, -4):  # ServiceNow has the newest first.
            time, author, kind, text = parts[n : n + 4]
            is_note, entry = bool(private or _PRIVATE.match(kind)), (time, author, text.strip())
            yield {"time": time, "author": author, "text": text, "work_note": is_note, _WHOLE: entry}
