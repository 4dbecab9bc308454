"""Which ready model suits an input, and whether Flan-T5 can write its summary."""

import re
from collections.abc import Callable

import regex

from fairseq_negsum.inference.minutes.cleaning import is_raw
from fairseq_negsum.text.chat_lines import DATE
from fairseq_negsum.text.language import language
from fairseq_negsum.text.records import Record
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.words import EMOJI, WORD
from fairseq_negsum.writers.options import Options

_ONLY_FOR_EXTRACTS = {"max_edus", "usual_words", "grammatical", "trigram_blocking"}
_CHAT_WORDS = 180  # Flan-T5 writes one line, however much has happened.
MEETING_WORDS, _SPOKEN_TURN = 700, 25
_TYPED_IN = re.compile(r"WhatsApp|Slack|mail|IRC|Discord|Telegram|LINE|Meta's|ShareGPT|[Cc]hat")
_CODE = r"\\|`|[{}]|(?<![\w/])(?:~|\.{0,2})/[\w.-]+/|~/|\w\[|\w\(\)|(?<![<\w])[a-z]+_[a-z]+(?![\w>])"
_UNREADABLE = regex.compile(rf"{_CODE}|{EMOJI.pattern}|[^\P{{L}}\p{{Latin}}]")
_TYPED = regex.compile(rf"{_CODE}|{EMOJI.pattern}|https?://|(?<!\w)@\w|^[^\s:]+: |[:;]-?[)(DP](?!\w)")


def model_for(record: Record, options: Options, is_long: Callable[[Record], bool]) -> str:
    """`is_long` says whether speech needs minutes."""
    if (options.kind or record.kind) == "article" or options.given().keys() & _ONLY_FOR_EXTRACTS:
        return "extract"
    if is_ticket(record):
        return "ticket"
    if options.long_inputs or options.prompt:  # Minutes have no use for these.
        return "chat"
    if is_raw(record.turns) or (not is_typed(record) and (_is_a_short_meeting(record) or is_long(record))):
        return "meeting"
    return "thread" if words(record) > _CHAT_WORDS else "chat"


def words(record: Record) -> int:
    return sum(len(turn.text.split()) for turn in record.turns)


def is_ticket(record: Record) -> bool:
    """A customer and an agent, or a customer whom nobody answered."""
    roles = {turn.speaker: role(turn.speaker) for turn in record.turns}
    return {*roles.values()} >= {"customer", "agent"} or [*roles.values()] == ["customer"]


def _is_a_short_meeting(record: Record) -> bool:
    """Several people, who hold the floor for longer than anybody types."""
    speakers = {turn.speaker for turn in record.turns}
    return len(speakers) > 2 and words(record) > max(_CHAT_WORDS, _SPOKEN_TURN * len(record.turns))


def is_speech(record: Record) -> bool:
    return is_raw(record.turns) or (
        words(record) > MEETING_WORDS and record.kind == "dialogue" and not is_typed(record)
    )


def is_typed(record: Record) -> bool:
    """By its file, by dates, or by what nobody says aloud: links, code, smileys and mentions."""
    turns = record.turns
    if _TYPED_IN.search(record.format) or 2 * sum(bool(re.match(DATE, turn.time or "")) for turn in turns) > len(turns):
        return True
    return 20 * sum(bool(_TYPED.search(turn.text)) for turn in turns) > len(turns)


def flan_spoils(record: Record) -> bool:
    """It knows only English, and has no tokens for emoji and many signs of code.

    It also takes a quotation for its quoter's words, and gives one person the tasks that a turn hands to several.
    """
    names = {name for turn in record.turns for name in WORD.findall(turn.speaker)[:1] if name.istitle()}
    return language(record) != "en" or any(
        _UNREADABLE.search(turn.text)
        or any(line.startswith("> ") for line in turn.lines)
        or len(names.intersection(WORD.findall(turn.text)).difference(WORD.findall(turn.speaker))) > 1
        for turn in record.turns
    )
