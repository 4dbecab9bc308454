"""Which messages of a chat not everyone in it saw."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fairseq_negsum.readers.fields import SPEAKER_FIELDS
from fairseq_negsum.readers.left_out import DELETED, HIDDEN, PRIVATE, LeftOut
from fairseq_negsum.text.chat_lines import TIME, chat_turns
from fairseq_negsum.text.records import guess_kind
from fairseq_negsum.text.turns import Turn

MARK = r"[(\[](?i:direct message|private(?:ly| message)?)[)\]]"
_MARK = re.compile(MARK)
_LABEL = r"(?:[^:]|(?<=\d):(?=\d)){1,400}"
_MARKED = re.compile(rf"{_LABEL}(?:{MARK} ?:|:? ?{MARK}\s+{TIME}$)|{TIME}\s+From .{{1,400}}{MARK} ?:")
_TO_ALL = re.compile(rf"{_LABEL} to [Ee]veryone\b.{{0,30}}?(?::|{TIME}$)")
_EVERYONE = re.compile(
    r"(?i:(?:^|\bto )(?:every(?:one|body)(?: \(?in (?:the )?meeting\)?)?|all(?: participants| panelists and attendees)?"
    r"|entire audience|alle|alla|iedereen|tout le monde|tous|todos|tutti|wszyscy|wszystkich|все[мх]?|herkes\w?"
    r"|所有人说?|全員|皆様|모두))$"
)
_BRACKETED = re.compile(r"[)）]$")
_DELETION = {"deleted", "is_deleted", "isDeleted", "is_unsent", "deleted_at", "deletedDateTime", "deleteddatetime"}
_SET = re.compile(r"(?i)true|yes|1|[12]\d{3}-\d\d.*|\d{10}.*")
_MODELS = {"assistant", "gpt", "model", "ai"}
_INSTRUCTIONS = {"system", "developer"}
_TOOLS = {"tool", "tool_call", "tool_response", "function", "function_call", "observation", "ipython"}
_UNSHOWN = re.compile(r"reasoning.*|(?:redacted_)?thinking|(?:tool|function)_(?:use|call|result|call_output)")
_THOUGHT = re.compile(  # A template may have written the opening tag.
    r"(?ms)^<(think(?:ing)?|reasoning|scratchpad)>.*?(?:</\1>|\Z)|\A(?:(?!<think>).)*?</think>$"
)
_STEP = "tool or reasoning message"


def audiences(heads: Sequence[tuple[str, str | None]]) -> set[str | None]:
    """Those recipients that stand for everyone, of messages given as speaker and recipient.

    Where no message goes to everyone by a known word, it is the usual recipient that is no speaker and has no mark.
    """
    recipients, speakers = Counter(to for _, to in heads), {speaker for speaker, _ in heads}
    known = {to for to in recipients if to is None or (_EVERYONE.search(to) and to not in speakers)}
    groups = [to for to, _ in recipients.most_common() if to not in speakers and not _BRACKETED.search(to or "")]
    return known or set(groups[:1])


def is_marked(line: str) -> bool:
    """It starts a message, with a label that says that this is private."""
    return bool(_MARK.search(line) and _MARKED.match(line))


def public_text(text: str, left_out: LeftOut) -> str:
    """An article stays as it is."""
    lines = text.split("\n") if _MARK.search(text) else []
    is_chat = any(map(is_marked, lines)) and (any(map(_TO_ALL.match, lines)) or guess_kind(text) == "dialogue")
    return "\n".join(public_lines(lines, left_out)) if is_chat else text


def public_lines(lines: Iterable[str], left_out: LeftOut) -> Iterator[str]:
    """Of a chat in no known layout: a message whose label has the mark goes on to the next label."""
    is_private = False
    for line in lines:
        if is_marked(line):
            left_out.add(PRIVATE)
            is_private = True
        elif is_private and line[:1].strip():
            is_private = not (_TO_ALL.match(line) or chat_turns(line)[0].speaker)
        if not is_private:
            yield line


def is_shown(message: object, left_out: LeftOut) -> bool:
    """By the fields of an export's message, or of a part of one."""
    own = message if isinstance(message, Mapping) else {}
    if own.get("state") == "draft":
        left_out.add("draft")
        return False
    is_deleted = any(_SET.fullmatch(str(own[name])) for name in own.keys() & _DELETION)
    is_analysis = own.get("role") == "assistant" and own.get("channel") == "analysis"
    is_part = own.keys().isdisjoint(SPEAKER_FIELDS)  # A corpus may give any message such a type.
    is_step = is_analysis or own.get("thought") is True or (is_part and _UNSHOWN.fullmatch(str(own.get("type"))))
    left_out.add(DELETED if is_deleted else _STEP, bool(is_deleted or is_step))
    return not (is_deleted or is_step)


def said_to_the_user(turns: Sequence[Turn], left_out: LeftOut) -> Iterator[Turn]:
    """A model's log without its instructions, tools and reasoning. Any other chat stays as it is."""
    speakers = {turn.speaker for turn in turns}
    is_log = speakers & {"assistant", "gpt"} or (speakers & _MODELS and speakers & {"user", "human"})
    for turn in turns:
        if is_log and turn.speaker in _INSTRUCTIONS | _TOOLS:
            left_out.add(_STEP if turn.speaker in _TOOLS else "system prompt")
            continue
        if is_log and turn.speaker in _MODELS and _THOUGHT.search(text := "\n".join(turn.lines)):
            left_out.words(HIDDEN, " ".join(found[0] for found in _THOUGHT.finditer(text)))
            turn = Turn.of_lines(turn.speaker, _THOUGHT.sub("", text).splitlines(), turn.time)
        if turn.text or not is_log:
            yield turn
