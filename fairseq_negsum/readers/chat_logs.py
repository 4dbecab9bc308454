"""Apps' chat logs and transcripts to turns. Each is a stamp, a name and a text, in the order that its row gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from fairseq_negsum.text.chat_lines import DATE, MOMENT, TIME
from fairseq_negsum.text.turns import Turn, fold_spaces


@dataclass(frozen=True)
class Layout:
    """Regular expressions for whole lines. Any line that none of them matches continues its message."""

    name: str
    head: str
    """Starts a message. It has the group `speaker`, and may have `time` and `text`."""
    ends: str = "(?!)"
    """It and what follows it, up to the next head, is the app's. Its group `when` is the next message's time."""
    notice: str = "(?!)"
    """A message's first line, where the app wrote that."""
    sign: str = ""
    """For heads that an article could have too: one of the first lines must match."""
    is_sure: bool = False
    """One head on the first line is enough, and the speakers need not return."""


_LOCAL = rf"{MOMENT}(?:\s?[^\W\d][^\d:\]–-]{{0,16}}?)?"  # With a locale's word for the time of day.
_WHEN = rf"(?:{MOMENT}|{TIME})"
_NAME = r"(?P<speaker>[^\W\da-z][^:\t]{0,59}?)"
_SAID = r"(?P<speaker>(?:[^:<\"“]|\"[^\"]*\"|“[^”]*”){1,80}?):(?: (?P<text>.*))?"
_NO_NAME = r"(?![^:]*\b(?:changed|created|added|removed|pinned|deleted) (?:the|this|a|group|to|you)\b)"
_WHATSAPP = (
    r"\u200e?(?:<[^<>]+[ 体][^<>]+>|(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Se eliminó este mensaje|Ce message a été supprimé|Mensagem apagada)\.?|Missed (?:voice|video) call|null"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*|live location shared"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|Waiting for this message.*"
    r"|.*\.\w+ \(file attached\)|[A-Z]{3}-\d+-WA\d+\.\w+ \(.*\)|.*\.\w+ (?:• .{1,20} )?document omitted)"
)
_ZOOM = r'(?:Reacted to|Replying to|Removed an? .{1,12} reaction from) ["“].*'
_RECORDER = r"Transcribed by .*|.{1,60} (?:started|stopped) transcription|.{1,60} (?:joined|left) the meeting"
_MEET = r"(?P<when>\d\d:\d\d:\d\d)|(?:Transcription|Meeting) ended after \d.*|This editable transcript .*|.* Transcript"
_AT, _TEXT, _WHO = rf"(?P<time>{_WHEN})", "(?P<text>.*)", r"(?P<speaker>[^:\t]{1,60}?)"
_FROM, _ON_IPHONE = rf"{_NO_NAME}{_SAID}", rf"\u200e.*|{_WHATSAPP}"  # It marks what the app wrote with U+200E.
_NICK = r"<[ @+%~&]?(?!(?:[pbist]|li|div|br|td|h\d)>)(?P<speaker>[^\s<>/]{1,30})>"
_ROLE = r"(?P<speaker>(?i:speaker|spk|doctor|patient|agent|customer|interview)[\w ?]{0,20})"
LAYOUTS = (
    Layout("Zoom chat", rf"{_AT}\s+From +{_WHO}(?: +[Tt]o +[^:]{{1,80}})? ?:{_TEXT}", notice=_ZOOM, is_sure=True),
    Layout("Zoom chat", rf"{_AT}\t ?{_WHO}:\t{_TEXT}", notice=_ZOOM, is_sure=True),
    Layout("Zoom captions", rf"\[(?P<speaker>[^\]:]{{1,60}})\] (?P<time>{TIME})", is_sure=True),
    Layout("WhatsApp", rf"(?P<time>{_LOCAL}) [-–] {_FROM}", rf"{_LOCAL} [-–] .*", _WHATSAPP, is_sure=True),
    Layout("WhatsApp", rf"(?P<time>{_LOCAL}): {_FROM}", rf"{_LOCAL}: .*", _ON_IPHONE),
    Layout("WhatsApp or the like", rf"\[(?P<time>{_LOCAL})\] {_FROM}", rf"\[{_LOCAL}\] .*", _ON_IPHONE, is_sure=True),
    Layout("IRC", rf"(?:\[?{_AT}\]?\s+)?{_NICK}\s{_TEXT}", rf"(?:\[?{_WHEN}\]?\s+)?(?:===|\*+|-!-|-->|<--|---) .*"),
    Layout("LINE or the like", rf"{_AT}\t(?=.?\w){_WHO}:?\t{_TEXT}", rf"(?:\w+, )?{DATE} ?\(?\w*\)?|{_WHEN}\t.*",
           r"\[(?:Sticker|Photo|Video|File|Voice message|Album)\]|☎.*"),
    Layout("Discord or the like", rf"\[{_AT}\] (?P<speaker>[^\s:]+(?: [^\s:]+){{0,3}}?)(?<![.!?])(?: \(pinned\))?",
           r"\{(?:Reactions|Attachments|Embed|Stickers)\}|={20,}", r"Pinned a message\.|Joined the server\."),
    Layout("Discord", rf"{_WHO} — (?:(?:Today|Yesterday) at )?{_AT}"),
    Layout("Telegram", rf"{_WHO}, \[(?P<time>{MOMENT})\]:?", is_sure=True),
    Layout("Teams, Otter or the like", rf"{_NAME}(?: {{2,9}}|\t| ?[\[(])\[?{_AT}[\])]?:?", _RECORDER),
    Layout("Google Meet", rf"(?!.* Transcript$){_NAME}: {_TEXT}", _MEET, sign=r"\d\d:\d\d:\d\d|This editable .*"),
    Layout("a recognizer's transcript", rf"[\[(]{_ROLE}[\])]:? +{_TEXT}", is_sure=True),
)  # fmt: skip
_INVISIBLE = re.compile("(?<!: )\u200e|[\u200f\u202a-\u202c\u2066-\u2069\ufeff]")
_BLANKS = str.maketrans("\xa0\u202f\u2009", "   ")
_EDITED = re.compile(r"\u200e|\s?<This message was edited>$| \(edited\)$")
_LOOKED_AT, _TITLE_LINES, _TITLE_WORDS = 200, 8, 25
_compiled = cache(re.compile)


def log_turns(lines: Sequence[str]) -> tuple[str, tuple[Turn, ...]] | None:
    """The layout's name, and the turns without the app's notices. None for a text that is no log."""
    top = [own[:400] for line in lines[:_LOOKED_AT] if (own := _plain(line[:500]))]
    count, layout = max(((_heads(layout, top), layout) for layout in LAYOUTS), key=lambda pair: pair[0])
    return (layout.name, tuple(_turns(layout, lines))) if count else None


def _plain(line: str) -> str:
    return (line if line.isascii() else _INVISIBLE.sub("", line.translate(_BLANKS))).strip()


def _heads(layout: Layout, lines: Sequence[str]) -> int:
    """0 unless the lines are such a log, under a title at most. What stands above its first head is dropped."""
    if layout.sign and not any(map(_compiled(layout.sign).fullmatch, lines)):
        return 0
    heads = {n: head["speaker"] for n, head in enumerate(map(_compiled(layout.head).fullmatch, lines)) if head}
    title = [line for line in lines[: min(heads, default=0)] if not _compiled(layout.ends).fullmatch(line)]
    if len(title) > _TITLE_LINES or any(len(line.split()) > _TITLE_WORDS for line in title):
        return 0
    if not title and (layout.is_sure or 2 <= len(heads) < len(lines) or len(heads) == len(lines) > 1):
        return len(heads)
    return len(heads) * (len(heads) > 1 and (layout.is_sure or len(set(heads.values())) < len(heads)))


def _turns(layout: Layout, lines: Sequence[str]) -> Iterator[Turn]:
    messages: list[tuple[str, str | None, list[str]]] = []
    said, time = list[str](), None
    for line in map(_plain, lines):
        if head := _compiled(layout.head).fullmatch(line):
            parts = head.groupdict()
            messages.append((head["speaker"], parts.get("time") or time, said := [parts.get("text") or ""]))
        elif end := _compiled(layout.ends).fullmatch(line):
            said, time = [], end.groupdict().get("when")
        else:
            said.append(line)
    for speaker, time, said in messages:
        first, *rest = [line.strip() for line in said if line.strip()] or [""]
        kept = rest if _compiled(layout.notice).fullmatch(first) else [first, *rest]
        if text := fold_spaces(_EDITED.sub("", " ".join(kept))):
            yield Turn(fold_spaces(speaker.removeprefix("~")), text, time)
