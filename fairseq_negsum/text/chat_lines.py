"""A chat of `Name: text` lines to turns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairseq_negsum.text.turns import Turn, fold_spaces, join_turns, parse_turn

TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d{1,3})?)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?"
DATE = r"\d{1,4}[./-]\s?(?:\d{1,2}|[A-Z][a-z]{2})[./-]\s?\d{1,4}\.?"
# Between the two, a locale may put a word: "klo", "à", "오후".
MOMENT = rf"(?:{DATE}[^\d:\n]{{1,10}}{TIME}|{TIME},?\s{DATE})"
_STAMP = re.compile(rf"\s*(?:[\[(](?:{MOMENT}|{TIME})[\])]|(?:{MOMENT}|{TIME})(?=\s))[\s-]*")
_DATED = re.compile(rf"\s*[\[(]?{MOMENT}[\])]?[\s-]*")
_ANY_STAMP = re.compile(f"{MOMENT}|{TIME}")
_STAMP_IN_LABEL = re.compile(rf"^([^:\[(]{{1,60}})[\[(](?:{MOMENT}|{TIME})[\])]\s?:")
_ON_ONE_LINE = ("\t", " # ", " | ", "\\r\\n", "\\n")


def text_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip().split("\n")


def chat_turns(text: str) -> tuple[Turn, ...]:
    """A time stamp becomes its turn's time."""
    lines = text_lines(text)
    return join_turns(_timed(_split_line(lines[0]) if len(lines) == 1 else lines))


def _timed(lines: Sequence[str]) -> Iterator[Turn]:
    """A stamp on a line of its own is that of the next line. Nobody speaks in a closed block of code or a log."""
    time, fences = None, [n for n, line in enumerate(lines) if line.count("```") % 2]
    code = {n for start, end in zip(fences[::2], fences[1::2], strict=False) for n in range(start + 1, end + 1)}
    code |= _pasted(lines)
    for n, line in enumerate(lines):
        if n in code:
            yield Turn("", fold_spaces(line))
            continue
        if (rest := _without_stamp(line)) != line and (stamp := _ANY_STAMP.search(line)):
            time = stamp[0]
        yield replace(parse_turn(rest), time=time) if time else parse_turn(rest)
        time = None if rest.strip() else time


def _pasted(lines: Sequence[str]) -> set[int]:
    """Where people take turns with no stamps, a dated line under another label is from a log."""
    dated = {n: line[stamp.end() :] for n, line in enumerate(lines) if (stamp := _DATED.match(line))}
    if not dated or 0 in dated:
        return set()
    labels = [own for line in lines if _without_stamp(line) == line and (own := parse_turn(line).speaker)]
    speakers = set(labels)
    if labels.count(parse_turn(lines[0]).speaker) < 2 or len(speakers) < 2:
        return set()
    return {n for n, rest in dated.items() if parse_turn(rest).speaker not in speakers}


def _without_stamp(line: str) -> str:
    stamp = _STAMP.match(line)
    if stamp and parse_turn(rest := line[stamp.end() :]).speaker:
        return rest
    if stamp and stamp.end() == len(line) and stamp[0].lstrip()[0] in "[(":
        return ""
    return bare if (bare := _STAMP_IN_LABEL.sub(r"\1:", line)) != line and parse_turn(bare).speaker else line


def _split_line(line: str) -> list[str]:
    """At tabs, ` # `, ` | ` or an escaped line break before a label: the one of them that gives most turns."""
    if line.startswith(("# ", "| ")) and parse_turn(line[2:]).speaker:  # Then the mark stands for every line break.
        return line[2:].split(f" {line[:2]}")
    best = [line]
    for mark in _ON_ONE_LINE:
        parts: list[list[str]] = []
        for part in line.split(mark):
            if not parts or parse_turn(part).speaker:
                parts.append([])
            parts[-1].append(part)
        best = max(best, [mark.join(part) for part in parts], key=len)
    return best
