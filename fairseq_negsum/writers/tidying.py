"""What an instruction model reads of a conversation: no handles, signatures, quoted replies, long logs or refrains."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from fairseq_negsum.cues.detail_kinds import TIMES
from fairseq_negsum.text.masking import MASK
from fairseq_negsum.text.roles import role
from fairseq_negsum.text.sentences import sentences
from fairseq_negsum.text.turns import Turn
from fairseq_negsum.text.words import WORD, is_negated

_HIDDEN = re.compile(rf"{MASK}{{3,}}(?: {MASK}+)*")
_LONG_LINK = re.compile(r"(https?://[^\s/]+)/[^\s>]{70,}")
_ADDRESS = re.compile(r"<?@(?P<handle>[\w.-]*\w)>?[:,]?\s+|(?P<name>[^\s:,]+) ?[:,]\s+")
_BARE_HANDLE = re.compile(r"[A-Z][a-z]*(?:_?[A-Z][a-z]+|_\w+)+(?= )")
_PART = re.compile(r"(?:^|(?<=[\s.]))[(\[]?([1-5])(/?)([2-5])[)\]]?$|^[(\[]?([1-5])(/?)([2-5])[)\]:]? ")
_SIGNED = re.compile(r"(?:\s[\^/*~–—-]\s?[A-Z]\w*|(?<=[.!?])(?: [A-Z][A-Za-z]*,?){1,2})(?=(?: <\w+>| https?://\S+)?$)")
_INITIALS = re.compile(r" [A-Z]{2,3}$")
_NO_SIGNATURE = {"Yes", *(word for words in TIMES for word in words)}
_PLAIN_WORD = re.compile(r"[(\"']?[^\W\d_]+(?:['’-][^\W\d_]+)?[.,;:!?)\"']*")
_LOG_ENDS, _LOG_WIDTH = 2, 160  # The lines that stay at each end, and their characters.
_REFRAIN_WORDS, _QUOTED_FROM = 5, 50


@dataclass(frozen=True)
class Said:
    number: int
    """Of its turn."""
    speaker: str
    text: str
    to: str = ""

    def __str__(self) -> str:
        return f"{self.speaker}{f' (to {self.to})' if self.to else ''}: {self.text}" if self.speaker else self.text


def tidied(turns: Sequence[Turn]) -> list[Said]:
    names, said, heard = {turn.speaker.lower(): turn.speaker for turn in turns}, list[Said](), list[tuple[str, str]]()
    for number, turn in enumerate(turns):
        lines, to = _without_quotes(turn.lines, heard[-_QUOTED_FROM:])
        text = _HIDDEN.sub("[hidden]", _LONG_LINK.sub(r"\1/…", " ".join(_without_logs(lines))))
        heard.append((turn.speaker, _gist(text)))
        while (address := _ADDRESS.match(text)) and (address["handle"] or address["name"].lower() in names):
            to = names.get(
                (address["handle"] or address["name"]).lower(), "" if role(turn.speaker) else address["handle"]
            )
            text = text[address.end() :]
        said.append(Said(number, turn.speaker, text, to))
    return [own for own in _without_refrains(_unsigned(_without_handles(said))) if own.text]


def _gist(text: str) -> str:
    return " ".join(WORD.findall(text.lower()))


def _without_quotes(lines: Sequence[str], heard: Sequence[tuple[str, str]]) -> tuple[list[str], str]:
    """And who is quoted. A quotation from elsewhere stays, in quotation marks."""
    kept, to = [], ""
    for line in lines:
        if not line.startswith(">") or line.startswith(">>> "):
            kept.append(line)
        elif gist := _gist(line):
            author = next((speaker for speaker, own in reversed(heard) if gist in own), None)
            kept += [f'"{line.lstrip("> ")}"'] * (author is None)
            to = author or to
    return kept, to


def _without_logs(lines: Sequence[str]) -> Iterator[str]:
    """Of many lines in a code block, or with few plain words, only the first and the last."""
    marked, is_fenced = [], False
    for line in lines:
        words = line.split()
        if line.startswith("```") and line.count("```") == 1 and len(words) == 1:
            is_fenced = not is_fenced
        else:
            marked.append((is_fenced or 2 * sum(bool(_PLAIN_WORD.fullmatch(own)) for own in words) < len(words), line))
    for is_log, run in groupby(marked, lambda own: own[0]):
        own = [line for _, line in run]
        if is_log and len(own) > 2 * _LOG_ENDS + 1:
            own = [line[:_LOG_WIDTH] for line in (*own[:_LOG_ENDS], "…", *own[-_LOG_ENDS:])]
            yield f"[log: {' | '.join(own)}]"
        else:
            yield from own


def _without_handles(said: Sequence[Said]) -> list[Said]:
    """Where an export has dropped the @, a customer keeps opening with the same run-together name."""
    opening = [role(own.speaker) == "customer" and _BARE_HANDLE.match(own.text) for own in said]
    counts = Counter(match[0] for match in opening if match)
    return [
        replace(own, text=own.text[match.end() + 1 :]) if match and counts[match[0]] > 1 else own
        for own, match in zip(said, opening, strict=True)
    ]


def _unsigned(said: Sequence[Said]) -> Iterator[Said]:
    """An agent's name or initials, and the 1/2 and 2/2 of a message in parts, whose slash may be lost."""
    for (speaker, is_agent), run in groupby(said, lambda own: (own.speaker, role(own.speaker) == "agent")):
        turns = list(run)
        if not is_agent:
            yield from turns
            continue
        initials = Counter(
            m[0] for own in said[:_QUOTED_FROM] if own.speaker == speaker and (m := _INITIALS.search(own.text))
        )
        parts = [_PART.search(own.text) for own in turns]
        numbered = {part[0].strip("()[]: ").replace("/", "") for part in parts if part}
        for own, part in zip(turns, parts, strict=True):
            count = part[0].strip("()[]: ")[-1] if part else ""
            is_part = part and {f"1{count}", f"{count}{count}"} <= numbered
            text = _PART.sub("", own.text).strip() if is_part else own.text
            signed = _SIGNED.search(text)
            if signed and not is_negated(signed[0]) and _NO_SIGNATURE.isdisjoint(WORD.findall(signed[0])):
                text = text[: signed.start()] + text[signed.end() :]
            elif (signed := _INITIALS.search(text)) and initials[signed[0]] > 1:
                text = text[: signed.start()]
            yield replace(own, text=text)


def _without_refrains(said: Iterator[Said]) -> Iterator[Said]:
    """A sentence that stands three times or more stays where it is first said, and in the last turn."""
    split, seen = [(own, sentences(own.text)) for own in said], set[str]()
    counts = Counter(text for _, texts in split for text in texts if len(text.split()) >= _REFRAIN_WORDS)
    for own, texts in split:
        kept = [text for text in dict.fromkeys(texts) if counts[text] < 3 or text not in seen or own is split[-1][0]]
        seen.update(texts)
        yield own if len(kept) == len(texts) else replace(own, text=" ".join(kept))
