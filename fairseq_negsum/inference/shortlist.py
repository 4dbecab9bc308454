"""The tokens that fast decoding chooses among: frequent ones, and the input's own in their other forms.

The file is CTranslate2's vocabulary map. A line holds tokens of the input, a tab, and the tokens that they allow.
The line with nothing before its tab always applies.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fairseq_negsum.text.porter import stem

_FROM_SUMMARIES = 4000
_FROM_VOCABULARY = 2000  # BART's dictionary and SentencePiece's both start with their most frequent tokens.


def shortlist_lines(tokenizer: Any, summaries: Sequence[str]) -> Iterator[str]:
    def encode(texts: Sequence[str]) -> list[tuple[int, ...]]:
        return [tuple(encoding.ids) for encoding in tokenizer.encode_batch(list(texts), add_special_tokens=False)]

    size = tokenizer.get_vocab_size()
    counts = Counter(id_ for ids in encode(summaries) for id_ in ids)
    allowed: dict[tuple[int, ...], set[int]] = defaultdict(set)
    allowed[()] = {*range(min(size, _FROM_VOCABULARY)), *(id_ for id_, _ in counts.most_common(_FROM_SUMMARIES))}

    texts = tokenizer.decode_batch([[id_] for id_ in range(size)])
    forms = defaultdict(set)
    for id_, text in enumerate(texts):
        forms[stem(text.strip().lower()) or id_].add(id_)
    for ids in forms.values():
        for id_ in ids:
            allowed[id_,] |= ids
    # A word splits in another way at the start of a line, or with a capital: " Amanda", but "Am" "anda".
    words = {id_: text[1:] for id_, text in enumerate(texts) if text[:1] == " " and text[1:].isalpha()}
    for respell in (
        str,
        str.lower,
        str.capitalize,
        lambda word: f" {word.lower()}",
        lambda word: f" {word.capitalize()}",
    ):
        for id_, pieces in zip(words, encode(list(map(respell, words.values()))), strict=True):
            allowed[pieces].add(id_)
            allowed[id_,].update(pieces)
    for given, ids in allowed.items():
        if own := sorted(ids - allowed[()] if given else ids):
            yield f"{' '.join(map(str, given))}\t{' '.join(map(str, own))}"
