"""Timed turns as WebVTT, which players show beside the recording, and which reads back as the same turns."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from fairseq_negsum.text.turns import Turn

_WORDS_A_SECOND = 2


def clock(seconds: float) -> str:
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{int(seconds % 60):02}"


def webvtt(turns: Sequence[Turn]) -> str:
    """Each has a time as `clock` writes it. A cue ends with its words at a slow pace, or where the next one starts."""
    cues, blocks = [cue for turn in turns for cue in _cues(turn)], ["WEBVTT\n"]
    for (start, text), (following, _) in pairwise([*cues, (2**31, "")]):
        end = max(start + 1, min(following, start + 1 + len(text.split()) // _WORDS_A_SECOND))
        blocks.append(f"{clock(start)}.000 --> {clock(end)}.000\n{text}\n")
    return "\n".join(blocks)


def _cues(turn: Turn) -> Iterator[tuple[int, str]]:
    for (first, time), (last, _) in pairwise([*(turn.cues or [(0, turn.time or "")]), (len(turn.text), "")]):
        voice = f"<v {escape(turn.speaker, quote=False)}>" * bool(turn.speaker and not first)
        seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))
        yield seconds, voice + escape(turn.text[first:last].strip(), quote=False)
