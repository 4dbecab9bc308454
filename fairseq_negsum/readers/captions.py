"""WebVTT, SRT, SBV and SubStation captions, and Whisper's console output, to turns."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.left_out import COMMENT, LeftOut
from fairseq_negsum.text.turns import Turn, fold_spaces, join_turns, parse_turn

Cue = tuple[str, list[str]]
_TIMING = r"\[?(?:(?:(\d+):)?(\d+:\d+[.,]\d+)(?: *--> *|,)[\d:]+:\d+[.,]\d+|(\d+)\.\d+s -> [\d.]+s)"
_START = re.compile(rf"WEBVTT\b|\[Script Info\]|(?:[^\n]{{1,150}}+\n++){{0,4}}{_TIMING}")
_TIMING_LINE = re.compile(rf"^[ \t]*{_TIMING}(?:\] *(?=.)|.*\n?)", re.MULTILINE)
_NO_CUE = re.compile(r"\n[ \t]*\n(?:(NOTE)|STYLE|REGION)\b.*(?:\n.*\S.*)*")
_REMARK = re.compile(r"\{[^\\{}][^{}]*\}")  # SubStation shows nothing that stands in braces.
_CUE_NAME = re.compile(
    r'(?:^\d+ "(.+)" \(\d+\)\n|(?<=\n\n).+\n|^\d+\n)?(?<![^\n])\0(.*\n)', re.MULTILINE
)  # Or Webex's.
_TEAMS = re.compile(r"^\d:\d:\d\d?\.\d+ -->", re.MULTILINE)  # Its .docx has the name on a cue's first line.
_BRACKETED = re.compile(r"^\[([^\Wa-z][^\[\]:]{0,59})\]:? (?=\w)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_STYLE = re.compile(r"</?(?:[biusvc]|ruby|rt|lang|font|span|em|strong|br)(?:[. /][^<>]*)?>|<[\d:]+\.\d+>|\{\\[^{}]*\}")
_NAME = re.compile(r"[^\Wa-z][\w.'’-]*(?:,? (?:[^\Wa-z][\w.'’-]*|\(.*\)|van|von|der?|da|la)){0,5}(?<![.,])")


def caption_turns(text: str, place: str, left_out: LeftOut) -> tuple[Turn, ...] | None:
    """A cue without a speaker continues the turn before it. None for a text that is no captions."""
    if not _START.match(text[:1000]):
        return None
    try:
        cues = [cue for cue in _cues(text, left_out) if cue[1]]
    except (ValueError, KeyError) as error:  # Its message would quote the text.
        raise NegsumError(f"{place}: a time or a style in these captions is damaged") from error
    if _TEAMS.search(text[:1000]) and all(len(lines) > 1 for _, lines in cues):
        return tuple(Turn(lines[0], _plain(" ".join(lines[1:])), time) for time, lines in cues)
    pieces = [(time, *_VOICE.split(" ".join(lines))) for time, lines in _unrolled(cues)]
    plain = [_plain(unvoiced).removeprefix(">> ").removeprefix("- ") for _, unvoiced, *_ in pieces]
    are_named = 2 * sum(bool(_BRACKETED.match(own)) for own in plain) > len(plain)  # Else it is a [Noise].
    labelled = [parse_turn(_BRACKETED.sub(r"\1: ", own) if are_named else own) for own in plain]
    counts, turns = Counter(turn.speaker for turn in labelled), []
    for (time, unvoiced, *voiced), turn in zip(pieces, labelled, strict=True):
        # In "Remember one thing: ...", the colon makes no speaker.
        is_usual = labelled[0].speaker or pieces[0][2:] or counts[turn.speaker] > 1 or turn.speaker.isupper()
        is_label = (is_usual and _NAME.fullmatch(turn.speaker)) or not turn.speaker or 2 * counts[""] < len(pieces)
        turns.append(replace(turn, time=time) if is_label else Turn("", _plain(unvoiced), time))
        turns += [Turn(_plain(who), _plain(said), time) for who, said in zip(voiced[::2], voiced[1::2], strict=True)]
    return join_turns(turn for turn in turns if turn.text)


def _cues(text: str, left_out: LeftOut) -> Iterator[Cue]:
    """pysubs2 would take a cue's name or a note for text, a last number for a name, and two stamps for a timing."""
    from pysubs2 import SSAFile

    kind = "ass" if text.startswith("[Script Info]") else "srt"
    no_hours = (first := _TIMING_LINE.search(text)) and first[2] and not first[1]
    if kind == "srt":
        left_out.add(COMMENT, _NO_CUE.findall(text).count("NOTE"))
        text = re.sub(r"(?m)(--> [\d:.,]+) · (.+)\n+", r"\1\n<v \2>", text)  # Vibe's speaker.
        text = _TIMING_LINE.sub(
            lambda at: f"\0{timedelta(seconds=int(at[3]))}.0\n" if at[3] else f"\0{at[1] or 0}:{at[2]}\n", text
        )
        text = _CUE_NAME.sub(lambda at: f"0\n{at[2].strip()} --> 0:0:0.0\n" + f"<v {at[1]}>" * bool(at[1]), text)
        text = _STYLE.sub(lambda tag: tag[0] * tag[0].startswith("<v"), _NO_CUE.sub("\n\n", text)) + "\n0"
        text = text.replace("\\", "&#92;")  # To pysubs2, \N is a line break.
    for cue in SSAFile.from_string(text, kind, keep_html_tags=True):
        cue.text, remarks = _REMARK.subn("", cue.text) if kind == "ass" else (cue.text, 0)
        left_out.add(COMMENT, cue.is_comment or remarks)
        if cue.is_comment:
            continue
        lines = list(filter(None, map(fold_spaces, (f"<v {cue.name}>" * bool(cue.name) + cue.text).split("\\N"))))
        seconds = cue.start // 1000
        time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        yield time.removeprefix("00:") if no_hours else time, lines


def _unrolled(cues: Sequence[Cue]) -> list[Cue]:
    """Captions that roll start with the end of the cue before. Elsewhere, a line that stands twice was said twice."""
    new, before = [], list[str]()
    for _, lines in cues:
        overlap = max(n for n in range(min(len(lines), len(before), 4) + 1) if lines[:n] == before[len(before) - n :])
        grows = not overlap and before and f"{lines[0]} ".startswith(f"{before[-1]} ")
        new.append([lines[0][len(before[-1]) :], *lines[1:]] if grows else lines[overlap:])
        before = lines
    rolled = sum(bool(own) and own != lines for own, (_, lines) in zip(new, cues, strict=True))
    return list(cues) if 4 * rolled < len(cues) else [(cue[0], own) for cue, own in zip(cues, new, strict=True) if own]


def _plain(text: str) -> str:
    return fold_spaces(html.unescape(_STYLE.sub("", text)))
