"""Apps' chat logs and transcripts to turns. Each is a stamp, a name and a text, in the order that its row gives."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from fairseq_negsum.readers.left_out import PRIVATE, LeftOut
from fairseq_negsum.readers.private import MARK, audiences, is_marked
from fairseq_negsum.text.chat_lines import DATE, MOMENT, TIME
from fairseq_negsum.text.records import NOT_A_SPEAKER
from fairseq_negsum.text.sentences import ends_a_sentence
from fairseq_negsum.text.turns import Turn, fold_spaces, parse_turn


class Layout(NamedTuple):
    """Regular expressions for whole lines. Any line that none of them matches continues its message."""

    name: str
    head: str
    """Starts a message. It has the group `speaker`, and may have `time`, `text`, `to` and the mark `private`."""
    skip: str = "(?!)"
    """A line of the app's. Its group `when` is the next message's time, and `rest` drops what follows it too."""
    notice: str = "(?!)"
    """A message's first line, where the app wrote that."""
    is_sure: bool = False
    """No other text has such a head on its first line."""
    tildes: int = 3
    """So many around a text, or more, strike it through. Three never do."""
    sign: str = ""
    """What the top of the log must have too, where an article may have such heads."""


_DAY = r"(?:Today|Yesterday|[A-Z][a-z]+day|\d\d?[/.]\d\d?|\d\d? \w{3,9} \d{4}|\w{3,9} \d\d?, \d{4}),? (?:at )?"
_LOCAL = rf"(?:{MOMENT}|{DATE}, \d\d? h \d\d)(?:\s?[^\W\d][^\d:\]–-]{{0,16}}?)?"  # With a word for the time of day.
_WHEN = rf"(?:{MOMENT}|(?:{_DAY})?(?=\d+:){TIME})"
_AT, _TEXT, _WHO = rf"(?P<time>{_WHEN})", "(?P<text>.*)", r"(?P<speaker>[^:\t]{1,60}?)"
_NAME = r"(?P<speaker>[^\W\d][^\s:]{0,30}(?: [^\s:]{1,30}){0,5}?)(?<![!?,])"
_FROM = (
    r"(?![^:]*\b(?:changed|created|added|removed|pinned|deleted) (?:the|this|a|group|to|you)\b|<)"
    r"(?P<speaker>(?:[^:\"“]|\"[^\"]*\"|“[^”]*”){1,80}?):(?:(?: |(?!//)(?<!\d:))(?P<text>.*))?"
)
_WHATSAPP = (
    r"\u200e?(?:<(?:[A-ZА-Я][\w']*(?: [\w']+){1,4}|[^\0-~]{4,20}|attached: .*)>|null|Missed (?:voice|video) call"
    r"|(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht|Se eliminó este mensaje)\.?"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*|live location shared"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|Waiting for this message\..*"
    r"|.*\.\w+ \(file attached\)|[A-Z]{3}-\d+-WA\d+\.\w+ \(.*\)|.*\.\w+ (?:• .{1,20} )?document omitted)"
)
_IPHONE = rf"\u200e.*|{_WHATSAPP}"  # It marks what the app wrote with U+200E.
_ZOOM = r'Replying to ["“].*["”]|Reacted to ["“].* with .{1,12}|Removed an? .{1,12} reaction from ["“].*'
_RECORDER = r"Transcribed by \S+|(?:[A-Z(]\S* ){1,5}(?:(?:started|stopped) transcription|(?:joined|left) the meeting)"
_MEET = r"(?P<when>\d\d:\d\d:\d\d)|(?:Transcription|Meeting) ended after \d.*|This editable transcript .*|.* Transcript"
_NICK = r"(?:<[ @+%~&]?|(?<=[\]\d] )\* )(?!(?:p|li|div|br|td|h\d)>)(?P<speaker>[^\s<>/]{1,30})>?"
_ROLE = r"(?P<speaker>(?i:(?:speaker|spk)[ _]?[\d?]+|doctor|patient(?:_guest)?|agent|customer|interviewe[re]))"
_TO = r"(?: ++(?:an?|à|pour|para|aan|naar|till?|do|кому|для|[Kk]ime|に|送信先|수신자) ++| ++(?:发送至|对|至) *+)"
_SENDER = (  # In "De Vries: hello", it is part of the name.
    r"(?:(?P<english>[Ff]rom)|(?:Von|De|Da|Van|Från|Fra|Od|От|Kimden|从|发件人|開始|送信元|시작|발신자)"
    rf"(?=[^:]{{1,200}}?(?:{_TO}| : )))"
)
_MARKED = rf"(?: ?(?P<private>{MARK}))?"
_RECIPIENT = rf"(?<! )(?(english) ++[Tt]o ++|{_TO})(?P<to>[^:]{{1,200}}?)"
_ADDRESS = rf"{_SENDER} ++(?P<speaker>[^:\t]{{1,200}}?)(?:{_RECIPIENT})??{_MARKED} ?[:：]"
_ANY_ADDRESS = r"(?P<speaker>(?:[^\s:]+ +){3,20}?[^\s:]+?)(?P<private>\([^()]+\))? ?:"  # In any other language.
LAYOUTS = (
    Layout("Zoom chat", rf"{_AT}\s+(?!from){_ADDRESS}{_TEXT}", notice=_ZOOM, is_sure=True),
    Layout("Zoom chat or the like", rf"(?P<time>\d\d:\d\d:\d\d)\s+{_ANY_ADDRESS}"),
    Layout("Webex chat", rf"(?:[^:]{{1,30}}\s)?(?P<time>{TIME})\s+(?=from){_ADDRESS}{_TEXT}"),
    Layout("Webex chat", rf"{_ADDRESS}\s++(?P<time>{TIME})"),
    Layout("GoTo chat", rf"{_WHO} ?(?:\(to (?P<to>[^:]{{1,80}})\)|(?P<private>{MARK})): (?P<time>{TIME}): {_TEXT}"),
    Layout("Zoom chat", rf"{_AT}\t ?{_WHO}{_MARKED}:\t{_TEXT}", notice=_ZOOM, is_sure=True),
    Layout("Zoom captions", rf"\[(?P<speaker>[^\]:]{{1,60}})\] (?P<time>{TIME})", is_sure=True),
    Layout("WhatsApp", rf"(?P<time>{_LOCAL}) [-–] {_FROM}", rf"{_LOCAL} [-–] (?P<rest>.*)", _WHATSAPP, True, 1),
    Layout("WhatsApp", rf"(?P<time>{_LOCAL}): {_FROM}", rf"{_LOCAL}: (?P<rest>.*)", _IPHONE, tildes=1),
    Layout("WhatsApp or the like", rf"\[(?P<time>{_LOCAL}|{_DAY}{TIME})\] {_FROM}", rf"\[{_LOCAL}\] (?P<rest>.*)",
           _IPHONE, True, 1),
    Layout("IRC", rf"(?:\[?{_AT}\]?\s+)?{_NICK}\s{_TEXT}", rf"(?:\[?{_WHEN}\]?\s+)?(?:===|\*\*\*|-!-|-->|<--|---) .*"),
    Layout("LINE or the like", rf"{_AT}\t{_WHO}:?\t{_TEXT}", rf"(?:\w+, )?{DATE} ?\(?\w*\)?|{_WHEN}\t.*|Saved on: .*",
           r"\[(?:Sticker|Photo|Video|File|Voice message|Album)\]|☎.*"),
    Layout("Discord or the like", rf"\[{_AT}\] {_NAME}(?: \(pinned\))?",
           r"(?P<rest>\{(?:Reactions|Attachments|Embed|Stickers)\}|={20,})", r"Pinned a message\.|Joined the server\.",
           tildes=2),
    Layout("Telegram", rf"{_WHO}, \[{_AT}\]:?", is_sure=True),
    Layout("Teams, Otter or the like", rf"{_NAME}(?: {{2,9}}|\t| — | ?[\[(]| (?=.*M$))\[?{_AT}[\])]?:?", _RECORDER),
    Layout("Teams, Otter or the like", rf"{_NAME} (?P<time>\d\d?:\d\d(?::\d\d)?)", _RECORDER,
           sign=r"(?m)\A(?:.*\n){0,10}.* 0?0:\d\d(?::\d\d)?$"),
    Layout("a transcript or the like", rf"\*\*(?!(?i:{NOT_A_SPEAKER.pattern}|pros|cons)\b){_NAME}:?\*\*:?",
           sign=r"(?ms)^(\*\*[^*\n]+\*\*:?)$.*^\1$"),
    Layout("Meetily or the like", r"\[(?P<time>\d\d:\d\d(?::\d\d)?)\] (?:\[(?P<speaker>[^\]:]+)\]:? )?" + _TEXT,
           sign=r"\A(?:[^\[].*\n)*\[00:[\d:]+\] [^:<\n]*\n\[[\d:]+\] [^:<\n]*(?:\n|$)"),
    Layout("Word's transcript", r"(?P<time>\d\d:\d\d:\d\d) (?P<speaker>Speaker \d+|[A-Z]\w+(?: [A-Z]\w+)?)"),
    Layout("Google Meet", rf"(?!.* Transcript$){_NAME}: {_TEXT}", _MEET),
    Layout("a recognizer's transcript", rf"[\[(]{_ROLE}[\])]:? +{_TEXT}"),
    Layout("captions", r"(?P<time>\d\d:\d\d:\d\d) (?P<speaker>)(?P<text>[^:]* [^:]* [^:]*)"),
)  # fmt: skip
_INVISIBLE = re.compile("(?<!: )\u200e|[\u200f\u202a-\u202c\u2066-\u2069\ufeff]")
_BLANKS = str.maketrans("\xa0\u202f\u2009", "   ")
_EDITED = re.compile(r"\u200e|\s?<This message was edited>$| \(edited\)$")
_TIME_BELOW = re.compile(rf"\n +(?={TIME}$)", re.MULTILINE)  # As Slack is copied.
_LOOKED_AT, _TITLE_LINES, _LONGEST_NOTICE = 200, 10, 300
_compiled = cache(re.compile)


def log_turns(text: str, left_out: LeftOut) -> tuple[str, tuple[Turn, ...]] | None:
    """The layout's name, and the turns without the app's notices. None for a text that is no log."""
    lines = _TIME_BELOW.sub("  ", text).split("\n")
    top = [own for line in lines[:_LOOKED_AT] if (own := _plain(line[:500]))]
    count, layout = max(((_heads(layout, top), layout) for layout in LAYOUTS), key=lambda pair: pair[0])
    return (layout.name, tuple(_turns(layout, lines, left_out))) if count else None


def _plain(line: str) -> str:
    return (line if line.isascii() else _INVISIBLE.sub("", line.translate(_BLANKS))).strip()


def _heads(layout: Layout, lines: Sequence[str]) -> int:
    """0 unless the lines are such a log. What stands above its first head is dropped, and so must be a mere title."""
    heads = {n: head["speaker"] or "" for n, head in enumerate(map(_compiled(layout.head).fullmatch, lines)) if head}
    if not (heads and _compiled(layout.sign).search("\n".join(lines))):
        return 0
    others = {n: own for n, own in enumerate(lines) if n not in heads}
    others = {n: own for n, own in others.items() if not _compiled(layout.skip).fullmatch(own)}
    title = [own for n, own in others.items() if n < min(heads)]
    if layout.is_sure and not title:
        return len(heads)
    if len(heads) < 2 or len(title) > _TITLE_LINES or any(map(ends_a_sentence, title)):
        return 0
    if layout.skip == _MEET:  # Its heads are any chat's.
        return len(heads) * (len(lines) > len(heads) + len(others) and len(set(heads.values())) > 1)
    is_inline, names = "<text>" in layout.head, set(heads.values())
    has_texts = len(others) <= 3 * len(heads) if is_inline else 4 * sum(n + 1 in others for n in heads) > 3 * len(heads)
    are_names = len(names) < len(heads) or (len(heads) < 5 and all(own.istitle() or " " not in own for own in names))
    labelled = sum(bool(parse_turn(own).speaker) for own in others.values())
    return len(heads) * (has_texts and (are_names or layout.is_sure) and labelled <= len(heads))


def _turns(layout: Layout, lines: Sequence[str], left_out: LeftOut) -> Iterator[Turn]:
    messages: list[tuple[dict[str, str], str | None, list[str]]] = []
    said, time = list[str](), None
    for line in map(_plain, lines):
        if head := _compiled(layout.head).fullmatch(line):
            parts = head.groupdict() | ({"private": line} if is_marked(line) else {})
            messages.append((parts, parts.get("time") or time, said := [parts.get("text") or ""]))
        elif is_marked(line) and _compiled(TIME).search(line):
            messages.append(({"private": line}, None, said := []))
        elif skipped := _compiled(layout.skip).fullmatch(line):
            said, time = [] if skipped.groupdict().get("rest") else said, skipped.groupdict().get("when")
        else:
            said.append(line.removeprefix("* ") if layout.sign else line)
    everyone = audiences([(parts["speaker"], parts.get("to")) for parts, *_ in messages if not parts.get("private")])
    for parts, time, said in messages:
        if parts.get("private") or parts.get("to") not in everyone:
            left_out.add(PRIVATE)
            continue
        first, *rest = [line.strip() for line in said if line.strip()] or [""]
        is_notice = len(first) < _LONGEST_NOTICE and _compiled(layout.notice).fullmatch(first)
        text = _EDITED.sub("", "\n".join(rest if is_notice else [first, *rest]))
        if text := left_out.unstruck(text, layout.tildes).strip():
            yield Turn.of_lines(fold_spaces(parts["speaker"] or "").removeprefix("~").lstrip(), text.splitlines(), time)
