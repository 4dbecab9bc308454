"""Turns in the order of their times, however those are spelled."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import accumulate, pairwise

from fairseq_negsum.readers.fields import TIME_FIELDS
from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.text.turns import Turn, fold_spaces

_NUMBER = re.compile(r"\d{1,13}(?:\.\d+)?")
_CLOCK = re.compile(
    r"(?i)(?<![\d.:+-])(\d\d?)(?:[:h]|(?:(?<=\s\d)|(?<=\s\d\d))\.)(\d\d)(?:[:.](\d\d(?:\.\d+)?))?(?!\.?\d)"
    r"(?:\s?([ap])\.?\s?m\b\.?)?"
)
_DAY_OR_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-])\d\d?\2\d+")


def time_of(message: Mapping[str, object]) -> str | None:
    """As its file spells it. The day may stand in a field of its own."""
    value = next((own for own in map(message.get, TIME_FIELDS) if own not in (None, "")), "")
    text = fold_spaces(str(value[0] if isinstance(value, list) and value else value))
    if message.get("date") and _CLOCK.fullmatch(text):
        text = f"{str(message['date']).removesuffix(' 00:00:00')} {text}"
    return text[:40].encode(errors="replace").decode() if any(map(str.isdecimal, text)) else None


def in_order(turns: Sequence[Turn], left_out: LeftOut, is_log: bool = False) -> tuple[Turn, ...]:
    """A turn without a time stays behind the one before it. A log is as its app showed it, and at most turned round."""
    times = [turn.time for turn in turns if turn.time]
    day = _DAY_OR_MONTH.search(times[0]) if times else None
    is_open = day and not all(own.startswith(day[0]) for own in times)  # Within one day, both give the same order.
    ways = [False, True] if is_open else [bool(day and (int(day[1]) > 12 or day[2] == "."))]
    orders = sorted(own for way in ways if len(set(times)) > 1 and (own := _order(turns, way, is_log)))
    if len({tuple(own[-1]) for own in orders}) > 1 and not (is_log and not orders[0][2]):
        way = "the day" if orders[0][3] else "the month"
        left_out.doubt(f"the order of turns depends on whether {{}} starts with {way}, as was assumed", times[0])
    elif len(set(times)) > 1 and not (orders or is_log):
        left_out.doubt("times such as {} do not show the order of turns, so that of the file is kept", times[0])
    turns = [turns[n] for n in orders[0][-1]] if orders else turns
    if times and all(map(_NUMBER.fullmatch, times)):
        return tuple(replace(turn, time=_spelled(turn.time, kind)) for kind in [_kind(times)] for turn in turns)
    return tuple(turns)


def _order(turns: Sequence[Turn], day_first: bool, is_log: bool) -> tuple[bool, float, bool, bool, list[int]] | None:
    """It comes last, after what makes it unlikely: the file is not sorted, the talk lasts long, or turns move."""
    try:
        seconds = [_seconds(turn.time, day_first) if turn.time else None for turn in turns]
    except (ValueError, OverflowError):
        return None
    known, kept = [own for own in seconds if own is not None], list(range(len(turns)))
    rises, falls = known == sorted(known), known == sorted(known, reverse=True)
    if not (rises or (falls and len(set(known)) > 2)):
        times = [turn.time for turn in turns if turn.time]
        are_numbers = all(map(_NUMBER.fullmatch, times))
        is_offset = _kind(times) in ("seconds", "") if are_numbers else re.match("0+:0", times[0])
        by_speaker = sorted(zip(turns, seconds, strict=True), key=lambda pair: pair[0].speaker)
        goes_back = any(a.speaker == b.speaker and (x or 0) > (y or 0) for (a, x), (b, y) in pairwise(by_speaker))
        # Without a date, a time that goes back may be the next day's or the next tape's, or else the next channel's.
        if (goes_back if is_offset else min(known) < 0) or (is_log and not falls):
            return None
    keys = list(accumulate(seconds, lambda last, own: last if own is None else own, initial=known[0]))[1:]
    order = kept if rises else sorted(kept[:: -1 if falls else 1], key=lambda n: keys[n] or 0)
    return not (rises or falls), 0 if is_log and rises else max(known) - min(known), not rises, day_first, order


def _seconds(time: str, day_first: bool) -> float:
    """Below 0 without a year. The clock is read apart, so that each day is parsed only once."""
    if _NUMBER.fullmatch(time):
        return float(time)
    if (clock := _CLOCK.search(time)) is None:
        return _midnight(time, day_first)
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "Pp") if clock[4] else int(clock[1])
    day = _midnight(f"{time[: clock.start()]}00:00{time[clock.end() :]}", day_first)
    return day + 3600 * hour + 60 * int(clock[2]) + float(clock[3] or 0)


@lru_cache(maxsize=2**14)
def _midnight(day: str, day_first: bool) -> float:
    from dateutil import parser

    found, date = _DAY_OR_MONTH.search(day), None
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):  # Of a zone's name that it does not know.
        date = parser.parse(day, default=datetime(1904, 1, 1), dayfirst=bool(found and day_first))
    if date is None and re.search(r"\d\W+(?:de )?[^\W\d]{3,}\W+(?:de )?\d\d", day):  # A month in another language.
        import dateparser

        date = dateparser.parse(day)
    if date is None or (found and int(found[1]) != (date.day if day_first or found[2] == "." else date.month)):
        raise ValueError(day)
    return float(date.replace(tzinfo=date.tzinfo or UTC).timestamp())


def _kind(numbers: Sequence[str]) -> str:
    """What they count. Whole numbers may be in any unit."""
    low, high, has_fraction = min(map(float, numbers)), max(map(float, numbers)), "." in "".join(numbers)
    is_serial = has_fraction and 36_526 < low <= high < 55_000  # Excel's days, from 2000 to 2050.
    return "days" if is_serial else "epoch" if low > 5e8 else "seconds" * (has_fraction and high < 1e6)


def _spelled(number: str | None, kind: str) -> str | None:
    value = float(number or 0)
    if number and kind in ("days", "epoch"):
        seconds = round((value - 25_569) * 86_400) if kind == "days" else value / (1000 if value > 1e11 else 1)
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
    return str(timedelta(seconds=int(value))) if number and kind else number
