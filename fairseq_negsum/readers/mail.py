"""E-mail to conversations: each thread's messages once, oldest first, without headers, quotations or signatures."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from fairseq_negsum.readers.markup import html_lines
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.sources import reading
from fairseq_negsum.text.words import WORD

START = re.compile(rb"(?:From \S+ .*\n)?(?=(?:[\w-]+:.*\n|[ \t].*\n)*?From: )(?:[\w-]+:.*\n|[ \t].*\n)*?Subject:")
_SEPARATOR = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.MULTILINE)
_HISTORY = re.compile(
    r"^(?:On (?P<time>.{6,60}?\d:\d\d(?::\d\d)?(?:\s?[AP]M)?(?: [+-]\d{4})?|.{6,40}\d{4}),?\s"
    r"(?P<who>[^\n]{0,120}(?:\n[^\n]{0,80})??)\swrote:"
    r"|(?:[-_]{3,}.*\n+)?\*?From:\*? (?P<sender>.+)\n\*?(?:Sent|Date):\*? (?P<sent>.+)"
    r"(?:\n\*?(?:To|Cc|Subject|Importance):.*)*)[ \t]*$",
    re.MULTILINE,
)
_SIGNATURE = re.compile(
    r"^(?:-- ?$|Sent from my .{1,30}$|Get Outlook for |This e-?mail .{0,60}confidential)", re.MULTILINE
)
_FAREWELL = re.compile(
    r"\n(?:(?:(?:best|kind|warm|many) )?(?:regards|wishes)|best|cheers|sincerely|thanks,|thank you,),?"
    r"(?:\n+[^\n]{0,60}(?<![.?!])){0,8}\Z",
    re.IGNORECASE,
)


def mail_rows(content: bytes, name: str, stem: str) -> Iterator[Row]:
    """A mailbox has a row for each thread."""
    threads: dict[str, list[Any]] = {}
    thread_of: dict[str, str] = {}
    with reading(name, "e-mail"):
        parts = filter(bytes.strip, _SEPARATOR.split(content.replace(b"\r\n", b"\n")))
        mails = [email.message_from_bytes(part, policy=email.policy.default) for part in parts]
        dates = [getattr(mail["date"], "datetime", None) for mail in mails]
        for number in sorted(range(len(mails)), key=lambda n: date.timestamp() if (date := dates[n]) else 0):
            mail, subject = mails[number], str(mails[number]["subject"] or "")
            topic = re.sub(r"(?i)^(?:\s*(?:re|aw|fwd?):)+\s*", "", subject)
            earlier = re.findall("<[^<>]+>", f"{mail['references']} {mail['in-reply-to']}") or [topic] * (
                topic != subject
            )
            own = str(mail["message-id"] or number).strip()
            root = next((thread_of[key] for key in earlier if key in thread_of), next(iter(earlier), own))
            thread_of[own] = thread_of[topic] = root
            threads.setdefault(root, []).append(mail)
        rows = [
            _row(own, f"{name}, thread {n}", stem if len(threads) == 1 else f"{stem}-{n}")
            for n, own in enumerate(threads.values(), 1)
        ]
    yield from rows


def _row(mails: list[EmailMessage], place: str, id_: str) -> Row:
    messages: dict[tuple[str, ...], dict[str, str | None]] = {}
    for mail in mails:
        *quoted, own = _messages(_body(mail), str(mail["from"] or ""), mail["date"] and str(mail["date"]))
        for message in (*quoted, own):
            words = tuple(WORD.findall(str(message["text"]).lower()))
            # A message of its own counts though it repeats another, and a quotation of one does not.
            messages.setdefault(
                (*words, str(len(messages))) if message is own and words in messages else words, message
            )
    return Row(place, {"id": id_, "messages": [own for own in messages.values() if own["text"]]}, format="e-mail")


def _body(mail: EmailMessage) -> str:
    if (part := mail.get_body(("plain", "html"))) is None:
        return ""
    content: Any = part.get_payload(decode=True)
    text = content.decode(part.get_content_charset("utf-8"), "replace").replace("\r\n", "\n")
    return html_lines(text) if part.get_content_subtype() == "html" else str(text)


def _messages(body: str, sender: str, time: str | None) -> list[dict[str, str | None]]:
    """Those that a body quotes, oldest first, and then its own. What is written between quoted lines is its own."""
    messages: list[dict[str, str | None]] = []
    while True:
        history = _HISTORY.search(body) if len(messages) < 200 else None
        own, older = (body[: history.start()], body[history.end() :]) if history else (body, "")
        if older.lstrip().startswith(">"):
            own += re.sub(r"(?m)^>.*\n?", "", older)
            older = "\n".join(re.findall(r"(?m)^> ?(.*)", older))
        speaker = re.sub(r"[<\[].*|[\"*]", "", " ".join(sender.split())).strip(" ,") or sender.strip("<> \n")
        own = _FAREWELL.sub("", _SIGNATURE.split(re.sub(r"(?m)^>.*\n?", "", own))[0].strip())
        above, _, last = own.rpartition("\n")
        is_signed = above and set(WORD.findall(last) or [""]) <= set(WORD.findall(speaker))
        messages.append({"speaker": speaker, "text": (above if is_signed else own).strip(), "time": time})
        if history is None:
            return messages[::-1]
        body, sender, time = older, history["who"] or history["sender"] or "", history["time"] or history["sent"]
