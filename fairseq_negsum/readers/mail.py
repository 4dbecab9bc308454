"""E-mail to conversations: each thread's messages once, oldest first, without headers, quotations or signatures."""

import email
import email.headerregistry
import email.policy
import encodings
import re
from collections.abc import Iterator, Sequence
from email.message import EmailMessage
from itertools import dropwhile
from typing import Any

from fairseq_negsum.readers.left_out import DELETED, LeftOut
from fairseq_negsum.readers.markup import WIDER, quoted_lines, shown_html
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.sources import reading
from fairseq_negsum.text.words import WORD

START = re.compile(rb"(?:From \S+ .*\n)?(?=(?:[\w-]+:.*\n|[ \t].*\n)*?From: .*@)(?:[\w-]+:.*\n|[ \t].*\n)*?Subject:")
_SEPARATOR = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.MULTILINE)
_HISTORY = re.compile(
    r"^(?:On (?P<time>.{6,60}?\d:\d\d(?::\d\d)?(?:\s?[AP]M)?(?: [+-]\d{4})?|.{6,40}\d{4}),?\s"
    r"(?P<who>[^\n]{0,120}(?:\n[^\n]{0,80})??)\swrote:|(?:[-_]{3}.*+\n++)?\*?From:\*? (?P<sender>.+)(?:\nSubject:.*)?"
    r"\n\*?(?:Sent|Date):\*? (?P<sent>.+)(?:\n\*?(?:To|Cc|Subject|Importance):.*)*)[ \t]*$",
    re.MULTILINE,
)
_SIGNATURE = re.compile(
    r"(?m)^(?:-- $|Sent from my .{1,30}$|Get Outlook for |This e-?mail .{0,99}intended (?:only|sol))"
)
_FAREWELL = re.compile(r"(?i:(?:best |kind |warm )?(?:regards|wishes)|best|cheers|sincerely|thanks|thank you),?|--")
_QUOTED = re.compile(r"(?m)^>.*\n?")
_QUOTATION = re.compile(r"(?m)(^>.*(?:\n\s*^>.*)*)")
_FLOWED = re.compile(r"(?m)^(>*+) ?+(?:(?!-- $).+ \n\1(?!>) ?+(?=.))+")
_HEADERS: Any = email.headerregistry.HeaderRegistry()
_HEADERS.map_to_type("message-id", email.headerregistry.UnstructuredHeader)  # Its own parser fails on odd ones.


def mail_rows(content: bytes, name: str, stem: str, left_out: LeftOut) -> Iterator[Row]:
    """A mailbox has a row for each thread."""
    threads, thread_of = dict[str, list[Any]](), dict[str, str]()
    with reading(name, "e-mail"):
        parts: Any = filter(bytes.strip, _SEPARATOR.split(re.sub(b"\r\n?", b"\n", content)))
        parts = (re.sub(rb"(?m)^>(>*From )", rb"\1", own) if content.startswith(b"From ") else own for own in parts)
        policy = email.policy.default.clone(header_factory=_HEADERS)
        mails = [email.message_from_bytes(part, policy=policy) for part in parts]
        if kept := [mail for mail in mails if not _withdrawn(mail)]:  # Else the user has named the drafts or the bin.
            for what in filter(None, map(_withdrawn, mails)):
                left_out.add(what)
            mails = kept
        dates = {id(mail): getattr(mail["date"], "datetime", None) for mail in mails}
        for mail in sorted(mails, key=lambda own: date.timestamp() if (date := dates[id(own)]) else 0):
            topic, is_reply = re.subn(r"(?i)^(?:\s*(?:re|aw|fwd?):)+\s*", "", str(mail["subject"] or ""))
            earlier = re.findall("<[^<>]+>", f"{mail['references']} {mail['in-reply-to']}") or [topic] * is_reply
            own = str(mail["message-id"] or id(mail)).strip()
            root = next((thread_of[key] for key in earlier if key in thread_of), next(iter(earlier), own))
            thread_of[own] = thread_of[topic] = root
            threads.setdefault(root, []).append(mail)
        for n, thread in enumerate(threads.values(), 1):
            yield _row(thread, f"{name}, thread {n}", stem if len(threads) == 1 else f"{stem}-{n}", left_out)


def _withdrawn(mail: EmailMessage) -> str:
    """Whether it is a draft or deleted, by the flags of Gmail, Thunderbird, Outlook and plain mailboxes."""
    labels, status = set(re.split(r",\s*", str(mail["x-gmail-labels"]))), str(mail["x-status"] or "")
    is_draft = labels & {"Draft", "Drafts"} or "T" in status or mail["x-unsent"] == "1"
    is_deleted = "Trash" in labels or "D" in status or re.fullmatch("...[89a-f]", str(mail["x-mozilla-status"] or ""))
    return "draft" if is_draft else DELETED if is_deleted else ""


def _row(mails: list[EmailMessage], place: str, id_: str, left_out: LeftOut) -> Row:
    messages: dict[tuple[str, ...], dict[str, str | None]] = {}
    for mail in mails:
        body = _body(mail, place, left_out)
        for is_own, message in _messages(body, str(mail["from"] or ""), mail["date"] and str(mail["date"])):
            words = tuple(WORD.findall(str(message["text"]).lower()))
            # A message of its own counts though it repeats another, and a quotation of one does not.
            key = (*words, str(len(messages))) if is_own and words in messages else words
            messages.setdefault(key, message)
    return Row(place, {"id": id_, "messages": [own for own in messages.values() if own["text"]]}, format="e-mail")


def _own_parts(part: Any, left_out: LeftOut) -> Iterator[EmailMessage]:
    for own in part.iter_parts() if part.get_content_maintype() == "multipart" else ():
        if own.is_attachment() or own.get_content_maintype() == "message":
            left_out.add("attachment")
        else:
            yield from _own_parts(own, left_out)
    yield part


def _text(parts: Sequence[EmailMessage], kind: str) -> str:
    """A picture may part it."""
    texts = []
    for part in (own for own in parts if own.get_content_type() == kind):
        content: Any = part.get_payload(decode=True)
        known = encodings.search_function(part.get_content_charset("").replace("windows-", "cp"))
        charset = WIDER.get(known.name, known.name) if known else "cp1252"
        try:  # UTF-8 counts first, since a pasted mail is no longer in its charset.
            text = content.decode(charset if charset.startswith(("iso2022", "utf-7", "hz")) else "utf-8")
        except UnicodeError:
            text = content.decode(charset, "replace")
        if str(part.get_param("format")).lower() == "flowed":  # A line that ends in a blank goes on in the next.
            blank = " " * (str(part.get_param("delsp")).lower() != "yes")
            text = _FLOWED.sub(lambda lines: re.sub(r" \n>* ?", blank, lines[0]), text.replace("\r\n", "\n"))  # noqa: B023
        texts.append(text)
    return "\n".join(texts).replace("\r\n", "\n").replace("\xa0", " ")


def _body(mail: EmailMessage, place: str, left_out: LeftOut) -> str:
    """Where there is none, the subject is the message."""
    parts, before = list(_own_parts(mail, left_out)), left_out.counts.total()
    text, html = _text(parts, "text/plain"), shown_html(_text(parts, "text/html"), place, left_out)
    # People saw the HTML, and its plain copy has the struck and hidden words like any others.
    text = quoted_lines(html) if left_out.counts.total() > before or not text.strip() else text
    above, _, forwarded = text.partition("Begin forwarded message:")
    return (above + re.sub(r"(?m)^> ?", "", forwarded)).strip() or str(mail["subject"] or "")


def _unsigned(text: str, speaker: str) -> str:
    """A farewell starts a signature where the sender's name, or nothing, follows it. A postscript stays."""
    lines = list(filter(None, map(str.strip, _SIGNATURE.split(_QUOTED.sub("", text))[0].split("\n"))))
    names = set(WORD.findall(speaker.lower()))
    for n in range(max(len(lines) - 10, 1), len(lines)):
        signed = lines[n + bool(_FAREWELL.fullmatch(lines[n])) :]
        is_name = not signed or set(WORD.findall(signed[0].lower()) or [""]) <= names
        if is_name and (len(signed) < 2 or _FAREWELL.fullmatch(lines[n])):
            return "\n".join([*lines[:n], *dropwhile(lambda line: not re.match(r"P\.?S\b", line), signed)])
    return "\n".join(lines)


def _messages(body: str, sender: str, time: str | None, depth: int = 0) -> Iterator[tuple[bool, dict[str, str | None]]]:
    """Those that a body quotes, oldest first, and its own, which are marked. Each answer follows what it answers."""
    history = _HISTORY.search(body) if depth < 200 else None
    speaker = re.sub(r"[<\[].*|[\"*]", "", " ".join(sender.split())).strip(" ,") or sender.strip("<> \n")
    own, older = (body[: history.start()], body[history.end() :]) if history else (body, "")
    parts = [own, older, ""]  # Its own words and quotations, by turns.
    if older.lstrip().startswith(">"):
        parts = [own, *_QUOTATION.split(older)[1:]]
        parts[1::2] = (re.sub(r"(?m)^> ?", "", part) for part in parts[1::2])
    parts = ["", parts[1], f"{own}\n{parts[2]}"] if len(parts) == 3 else parts
    for n, part in enumerate(parts):
        if n % 2 == 0 and part.strip():
            yield not depth, {"speaker": speaker, "text": _unsigned(part, speaker), "time": time}
        elif n % 2 and history:
            who, when = history["who"] or history["sender"] or "", history["time"] or history["sent"]
            yield from _messages(part, who, when, depth + 1)
