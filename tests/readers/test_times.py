"""Turns are in the order of their times."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.readers.records import messages_record, text_record

SPELLINGS = [
    *(lambda at, form=form: at.strftime(form) for form in (
        "%Y-%m-%dT%H:%M:%SZ", "%d/%b/%y %I:%M %p", "%d.%m.%Y %H.%M", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%y, %H:%M",
        "%A, %B %d, %Y at %I:%M %p", "%a, %d %b %Y %H:%M:%S +0000", "%Y/%m/%d %H:%M", "%H:%M %d-%m-%Y",
    )),
    lambda at: at.astimezone(timezone(timedelta(hours=at.minute % 20 - 9))).isoformat(),
    lambda at: int(at.timestamp()),
    lambda at: int(at.timestamp() * 1000),
    lambda at: at.timestamp() / 86_400 + 25_569,
]  # fmt: skip


def order(times, speakers="A" * 9):
    messages = [{"speaker": speakers[n], "text": str(n), "time": time} for n, time in enumerate(times)]
    return "".join(turn.text for turn in messages_record(messages, 0).turns)


@given(st.lists(st.integers(0, 20_000), min_size=1, max_size=6, unique=True), st.sampled_from(SPELLINGS))
def test_any_spelling_in_any_order(minutes, spell):
    start = datetime.fromisoformat("2024-12-25T00:00Z")
    minutes = [0, *filter(None, minutes)][::-1]  # The 25th tells the day from the month.
    expected = "".join(map(str, sorted(range(len(minutes)), key=minutes.__getitem__)))
    assert order([spell(start + timedelta(minutes=own)) for own in minutes]) == expected


@pytest.mark.parametrize(
    ("times", "expected", "doubt"),
    [
        (["2024-03-04 10:00", "2024-03-04 10:00", "2024-03-04 09:00"], "210", ""),
        (["2024-03-04 10:00", None, "2024-03-04 09:00", "2024-03-04 11:00"], "2013", ""),
        (["4. März 2024 10:00", "28. Februar 2024 11:00"], "10", ""),
        ([1740000000, "2024-03-04 09:00", 1740000001], "102", ""),
        (["10:05", "10:02", "9:30"], "210", ""),
        (["3/5/2024 10:00", "3/4/2024 11:00"], "10", ""),
        (["12/3/2024 10:00", "1/4/2024 09:00"], "01", "starts with the day"),
        (["3/4/2024 10:00", "4/3/2024 09:00"], "01", "starts with the month"),
        (["23:58", "23:59", "00:01"], "012", "that of the file is kept"),
        (["Dec 31 23:00", "Jan 1 01:00"], "01", "that of the file is kept"),
        ([0.5, 29.5, 0.5, 9.5], "0123", "that of the file is kept"),
        (["shift 2", "shift 1"], "01", "that of the file is kept"),
    ],
)
def test_what_is_in_doubt_is_said(caplog, times, expected, doubt):
    assert order(times) == expected
    assert doubt in caplog.text and bool(doubt) == bool(caplog.text)


def test_channels_interleave():
    assert order([0.5, 9.5, 4.5, 12], "AABB") == order(["0:00:01", "0:00:09", "0:00:04", "0:00:12"], "AABB") == "0213"


def test_a_log_is_at_most_turned_round():
    def log(*times):
        text = "\n".join(f"[2024-03-12 {time}] Al: {n}" for n, time in enumerate(times))
        return "".join(turn.text for turn in text_record(text, 0).turns)

    assert (log("10:17", "10:16", "10:15"), log("02:58", "02:01", "02:05")) == ("210", "012")
