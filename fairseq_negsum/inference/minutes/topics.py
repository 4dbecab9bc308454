"""What a stretch of a meeting is about, as noun phrases that were said in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from fairseq_negsum.base.requirements import spacy_pipeline
from fairseq_negsum.inference.minutes.chooser import Scores
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import FUNCTION_WORDS, WORD, content_stems

if TYPE_CHECKING:
    from spacy.tokens import Doc

Key = tuple[str, ...]
_VAGUE = FUNCTION_WORDS | frozenset(
    WORD.findall(
        """thing things stuff bit lot lots kind kinds sort way ways time times point points one ones idea ideas question
        questions fact something anything everything people person case example moment end top bottom rest same next
        last first second whole good new different little big huge more most many few problem problems issue issues
        part number amount sense reason course guy guys member members chair mr speaker thanks right meeting honourable
        hon day days week weeks year years minute minutes today terms side much hour hours instance percent cent per"""
    )
)
_LONGEST = 3
_PHRASE_BONUS = 2.5  # Two words that recur together say more than one.


class Topics:
    def __init__(self, lines: Sequence[Line], scores: Scores) -> None:
        """Only the better half of the lines is tagged."""
        numbers = np.flatnonzero(scores >= np.median(scores)).tolist()
        nlp, names = spacy_pipeline(), {stem for line in lines for stem in content_stems(line.speaker)}
        self._said, self._forms = list[tuple[int, Key, float]](), defaultdict[Key, Counter[str]](Counter)
        self._definite, self._used = Counter[Key](), set[str]()
        docs = nlp.pipe((lines[n].text for n in numbers), disable=["parser", "ner", "lemmatizer"], batch_size=64)
        for number, doc in zip(numbers, docs, strict=True):
            for phrase, is_definite in _phrases(doc):
                if not names.issuperset(key := tuple(content_stems(phrase))):
                    self._said.append((number, key, float(0.1 + scores[number]) ** 0.5))
                    self._forms[key][phrase] += 1
                    self._definite[key] += is_definite

    def take(self, stretch: range, count: int) -> list[str]:
        """Its most recurring ones, which share no word, and are not much like one taken before."""
        weights, taken = defaultdict[Key, float](float), list[str]()
        before = set(self._used)
        for number, key, weight in self._said:
            if number in stretch and self._forms[key].total() > 1:
                weights[key] += weight * (_PHRASE_BONUS if len(key) > 1 else 1)
        for key in sorted(weights, key=weights.__getitem__, reverse=True):
            shared = self._used.intersection(key)
            if len(taken) < count and shared <= before and 2 * len(shared) <= len(key):
                self._used.update(key)
                phrase, forms = self._forms[key].most_common(1)[0][0], self._forms[key].total()
                taken.append("the " * (self._definite[key] > (0 if phrase.islower() else forms / 3)) + phrase)
        return taken


def _phrases(doc: "Doc") -> Iterator[tuple[str, bool]]:
    """Runs of adjectives and nouns that end in a noun, and whether a determiner stands before."""

    def is_part(number: int) -> bool:
        token = doc[number]
        is_hyphen = token.text == "-" and number and not token.whitespace_ and not doc[number - 1].whitespace_
        return bool(is_hyphen) or (token.pos_ in ("ADJ", "NOUN", "PROPN") and token.lower_ not in _VAGUE)

    for run in (list(run) for within, run in groupby(range(len(doc)), is_part) if within):
        span = doc[run[0] : run[-1] + 1]
        is_whole = span[0].is_alpha and span[-1].is_alpha and span[-1].pos_ != "ADJ"
        if is_whole and len(span.text) > 2 and len(span.text.split()) <= _LONGEST:
            text = span.text[0].lower() + span.text[1:] if span.start == 0 and span[0].pos_ != "PROPN" else span.text
            yield text, span.start > 0 and doc[span.start - 1].tag_ in ("DT", "PRP$")
