"""Which units can be taken together and read as a sentence."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from fairseq_negsum.extractor.prose import is_prose
from fairseq_negsum.extractor.units import QUOTES, Units
from fairseq_negsum.extractor.wording import is_balanced
from fairseq_negsum.text.words import WORD, count_words

Group = frozenset[int]
_CONJUNCTION = re.compile(r"(?:and|but|or)\b")
_BRACKETED = re.compile(r"\([^()]*\)(?: *--)?")  # Such as "(CNN) --", which spaCy often takes for a subject.
_SUBORDINATOR = r"if|when|while|although|though|because|since|unless|after|before|as|despite|whereas|once"
_AUXILIARY = r"is|are|was|were|ha[sd]|have|will|would|can|could"
_HANGS_BACK = re.compile(
    rf"\W*(?:{_SUBORDINATOR}|{_AUXILIARY}|which|who|whom|whose|where|that|so|to|with|for|by|than|\w+(?:ing|ed)|sa(?:id|ys))\b"
)
_HANGS_ON = re.compile(rf"\W*(?:{_SUBORDINATOR}|according|to|whether)\b", re.IGNORECASE)
_PREDICATE = re.compile(rf"(?:{_AUXILIARY})\b")
_ADDS = re.compile(
    rf"\W*(?:{_SUBORDINATOR}|and|but|or|nor|so|yet|which|who|whom|whose|where|with|without|\w+ing"
    r"|\w+ed (?:by|to|with|as))\b"
)
_CAN_GO = re.compile(
    r"(?:and|but|after|before|while|because|following|despite|although|as (?:he|she|it|they|the|part))\b"
)
_REPORTS = re.compile(r"\b(?:sa(?:ys?|id)|told|tells|(?:add|confirm|reveal|announc|report|explain)(?:s|es|ed))\b[^:]*$")
_CONDITION = re.compile(r"\W*(?:if|unless|when(?:ever)?|once)\b(?!.*(?:ed|\bwas|\bwere|\bhad)\b)", re.IGNORECASE)
_UNFINISHED = re.compile(r"\b(?:the|an?|to|of|or|and|rather)(?: \w+ly)?[\s,–—-]*$")
_QUOTATION_MARK = re.compile(r"""(?P<opens>[“‘]|``|(?<![^\s(])(?:"(?=\S)|'(?=[A-Z])))|[”"]|''|(?<=\S)['’](?!\w)""")
_LONGEST_SENTENCE = 30  # Units. A longer one is a text that has no full stops.
_SHORTEST_PART, _LONGEST_QUOTATION = 5, 600  # In words, and in characters.


def running_text(units: Units) -> list[list[int]]:
    """The units of each sentence of it."""
    sentences, texts = list(units.members.values()), units.texts(whole=True)
    if units.is_speech:
        return sentences
    lines = [" ".join(texts[unit] for unit in own).strip() for own in sentences]
    return list(compress(sentences, is_prose(units.text, list(map(units.span, units.members)), lines, units.asides)))


def groups(units: Units, sentences: Sequence[list[int]]) -> list[Group]:
    """Each unit of these sentences with those that it needs, and each whole sentence."""
    texts, needed = units.texts(whole=True), dict[int, list[int]]()
    for unit, other in (*units.needs, *_joined(texts, units.sentence)):
        if not _BRACKETED.fullmatch(texts[other]):
            needed.setdefault(unit, []).append(other)
    found = []
    marks = list(_QUOTATION_MARK.finditer(units.text))
    for own in sentences:
        start, end = units.span(units.sentence[own[0]])
        after = bisect_right(marks, start, key=lambda mark: mark.start())
        if not (after and marks[after - 1]["opens"] and start - marks[after - 1].start() < _LONGEST_QUOTATION):
            parts = (_closed(unit, needed, own, texts) for unit in own)
            found += [*(part for part in parts if _can_stand(_joined_text(part, texts))), Group(own)]
        elif units.is_speech or _names_its_speaker(units.text, marks[after : after + 1], end):
            found.append(Group(own))
    found = found or list(map(Group, sentences))
    found = [group for group in dict.fromkeys(found) if not all(_BRACKETED.fullmatch(texts[unit]) for unit in group)]
    return [group for group in found if is_balanced(_joined_text(group, texts))] or found


def _names_its_speaker(text: str, closing: Sequence[re.Match[str]], end: int) -> bool:
    """Of a sentence that starts as or within a quotation: words follow that."""
    return any(not mark["opens"] and WORD.search(text, mark.end(), end) for mark in closing)


def _joined_text(group: Group, texts: Sequence[str]) -> str:
    return " ".join(texts[unit] for unit in sorted(group)).strip()


def _can_stand(part: str) -> bool:
    """A quotation is not cut, and needs its speaker. A short part that ends at no comma is mostly half a thought."""
    is_cut = sum(map(part.count, '"“”')) % 2 or _UNFINISHED.search(part[-20:])
    is_short = count_words(part) < _SHORTEST_PART * (2 if part[-1:].isalnum() else 1)
    return not (is_cut or is_short or part.startswith(QUOTES))


def _closed(unit: int, needed: dict[int, list[int]], sentence: list[int], texts: Sequence[str]) -> Group:
    group, waiting = {unit}, [unit]
    while waiting:
        new = set(needed.get(waiting.pop(), ())) - group
        new = new if new or waiting else _missed_by_the_parse(group, sentence, texts)
        group |= new
        waiting += new
    return Group(group)


def _missed_by_the_parse(group: set[int], sentence: list[int], texts: Sequence[str]) -> set[int]:
    """First words still show a clause that depends, and whether what is left out only adds to what is taken."""
    first, last = min(group), max(group)
    if first > sentence[0] and (_HANGS_BACK.match(texts[first]) or _BRACKETED.fullmatch(texts[first])):
        return {first - 1}
    others = [own for own in sentence if own not in group] if len(sentence) <= _LONGEST_SENTENCE else []
    if conditions := {unit for unit in others if _CONDITION.match(texts[unit])}:
        return conditions
    if last < sentence[-1] and _HANGS_ON.match(texts[first]) and not any("," in texts[n] for n in group - {last}):
        return {last + 1}
    for unit in (own for own in others if own > first):
        text = texts[unit]
        is_an_addition = _ADDS.match(text) or _REPORTS.search(text) or _BRACKETED.match(text) or not text
        is_glued = unit + 1 in group and text[-1:].isalnum() and not _ADDS.match(texts[unit + 1])
        if is_glued or (unit == last + 1 and not is_an_addition) or (unit > last and _PREDICATE.match(text)):
            return {unit}
    return set()


def _joined(texts: Sequence[str], sentence: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Punctuation shows which neighbours cannot be parted."""
    for unit, (before, own) in enumerate(pairwise(texts), 1):
        if sentence[unit] == sentence[unit - 1]:
            runs_on = before[-1:].isalnum() or before.endswith(":")
            can_go = runs_on and _CAN_GO.match(own)
            if can_go or _CONJUNCTION.match(own) or (runs_on and not _REPORTS.search(before[-60:])):
                yield unit, unit - 1
            if runs_on and not can_go and not _BRACKETED.fullmatch(own):
                yield unit - 1, unit
