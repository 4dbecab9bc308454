"""WhatsApp's exports, and WebVTT or SRT captions, to turns."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairseq_negsum.text.chat_lines import MOMENT, text_lines
from fairseq_negsum.text.turns import Turn, fold_spaces, join_turns, parse_turn

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_NO_MARKS = dict.fromkeys(map(ord, _DIRECTION_MARKS))
_MESSAGE = re.compile(rf"[{_DIRECTION_MARKS}\ufeff]*(?:\[({MOMENT})\]\s|({MOMENT})\s[-–]\s)")
_NOTICE_LABEL = re.compile(r"\b(?:changed|created|added|removed|pinned|deleted) (?:the|this|a|group|to|you)\b")
_NOTICE_TEXT = re.compile(
    r"<Media omitted>|This message was deleted\.?|You deleted this message\.?|Missed (?:voice|video) call|null"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|<attached: .*>"
    r"|.*\.\w+ \(file attached\)|.*\.\w+ (?:• .{1,20} )?document omitted"
)
_EDITED = re.compile(r"\s?\u200e?<This message was edited>$")
_TIMING = re.compile(r"\s*[\d:]+[.,]\d+\s*-->\s*[\d:]+[.,]\d+")
_CAPTIONS = re.compile(rf"\s*(?:WEBVTT\b|(?:\d+[ \t]*\n)?{_TIMING.pattern[3:]})")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_STYLE = re.compile(r"</?(?:[biuv]|c|ruby|rt|lang|font)(?:[. ][^<>]*)?>|<[\d:]+\.\d+>|\{\\an\d\}")
_TITLE_LINES = 3


def export_turns(text: str) -> tuple[Turn, ...] | None:
    """Without system notices. None for a text that is no export."""
    lines = text_lines(text)
    if _CAPTIONS.match("\n".join(lines[:2])[:200]):
        return join_turns(_captions(lines))
    first = _first_message(lines)
    return None if first is None else tuple(_messages(lines[first:]))


def _first_message(lines: Sequence[str]) -> int | None:
    """Of a WhatsApp export, which may have a title above it. One stamped line further down makes no export."""
    stamped = [number for number, line in enumerate(lines[:20]) if _MESSAGE.match(line)]
    if stamped and (stamped[0] == 0 or (stamped[0] <= _TITLE_LINES and len(stamped) > 1)):
        return stamped[0]
    return None


def _messages(lines: Sequence[str]) -> Iterator[Turn]:
    """Every line without a time stamp continues its message, whatever it looks like."""
    messages: list[list[str]] = []
    for line in lines:
        if stamp := _MESSAGE.match(line):
            messages.append([stamp[1] or stamp[2], line[stamp.end() :]])
        else:
            messages[-1].append(line)
    for time, first, *rest in messages:
        label, colon, text = f"{first} ".partition(": ")
        # An iPhone marks what the app wrote with U+200E.
        in_quotes = label.count('"') % 2 or label.count("“") > label.count("”")
        if colon and not in_quotes and not _NOTICE_LABEL.search(label) and not text.startswith("\u200e"):
            speaker, text = (fold_spaces(part.translate(_NO_MARKS)) for part in (label, text))
            text = _EDITED.sub("", fold_spaces(" ".join(["" if _NOTICE_TEXT.fullmatch(text) else text, *rest])))
            if text:
                yield Turn(speaker.removeprefix("~").strip(), text, time)


def _captions(lines: Sequence[str]) -> Iterator[Turn]:
    """A cue without a speaker continues the turn before it."""
    cues: list[list[str]] = []
    in_cue = False
    for line in lines:
        if _TIMING.match(line):
            if in_cue and cues[-1][1:] and cues[-1][-1].strip().isdecimal():
                cues[-1].pop()  # The next cue's number, where no blank line stands before it.
            cues.append([re.split("[.,]", line.strip())[0]])
            in_cue = True
        elif in_cue := in_cue and bool(line.strip()):
            cues[-1].append(line)
    for time, *cue in cues:
        unvoiced, *voiced = _VOICE.split(" ".join(cue))
        yield replace(parse_turn(_caption_text(unvoiced).removeprefix(">> ")), time=time)
        for speaker, text in zip(voiced[::2], voiced[1::2], strict=True):
            yield Turn(_caption_text(speaker), _caption_text(text), time)


def _caption_text(text: str) -> str:
    return fold_spaces(html.unescape(_STYLE.sub("", text)))
