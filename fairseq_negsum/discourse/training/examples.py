"""A gold document as each chooser's problem, with the right candidates."""

from collections.abc import Callable

import numpy as np

from fairseq_negsum.discourse.analysis import Bools
from fairseq_negsum.discourse.builtin import coreference, mentions, parser, segmenter
from fairseq_negsum.discourse.builtin.chooser import Problem
from fairseq_negsum.discourse.training.gum import GoldDocument
from fairseq_negsum.text.plain_text import Ints

Example = tuple[Problem, Bools]
"""A choice with no right candidate teaches nothing."""


def _edu_firsts(document: GoldDocument) -> Ints:
    return document.tokens.tokens_at([start for start, _ in document.edus])


def _segmenter(document: GoldDocument) -> Example:
    starts = np.isin(document.tokens.index, _edu_firsts(document))
    return segmenter.problem(document.tokens), np.stack([~starts, starts], axis=1)


def _parser(document: GoldDocument) -> Example:
    problem = parser.problem(document.tokens, _edu_firsts(document))
    heads = np.array([edu if head is None else head for edu, head in enumerate(document.heads)])
    return problem, problem.candidates == heads[:, None]


def _gold_mentions(document: GoldDocument) -> tuple[mentions.Mentions, Ints]:
    """The possible mentions, and for each its entity, first token and last token, or -1."""
    tokens, possible = document.tokens, mentions.find_mentions(document.tokens)
    gold = np.full((len(possible), 3), -1)
    conjunct = tokens.first_child(tokens.has_dep("conj"))[possible.head]
    spans = [(span, entity) for entity, chain in enumerate(document.entities) for span in chain]
    for (start, end), entity in sorted(spans, key=lambda item: item[0][1] - item[0][0]):
        first, last = tokens.tokens_at([start, end - 1])
        fits = (possible.head >= first) & (possible.head <= last) & (gold[:, 0] < 0)
        fits &= possible.is_list == (
            (conjunct >= 0) & (conjunct <= last) & np.isin(possible.head, possible.head[possible.is_list])
        )
        if fits.any():
            gold[np.flatnonzero(fits)[tokens.depth[possible.head[fits]].argmin()]] = entity, first, last
    return possible, gold


def _linker(document: GoldDocument) -> Example:
    possible, gold = _gold_mentions(document)
    problem, entity = coreference.problem(document.tokens, possible), gold[:, 0]
    right = (problem.candidates >= 0) & (entity[problem.candidates] == entity[:, None]) & (entity[:, None] >= 0)
    right[:, 0] = ~right[:, 1:].any(axis=1)
    return problem, right


def _spans(document: GoldDocument) -> Example:
    possible, gold = _gold_mentions(document)
    found = np.flatnonzero(gold[:, 0] >= 0)
    problem = mentions.problem(document.tokens, possible.take(found))
    return problem, problem.candidates == gold[found, 1:].T.reshape(-1, 1)


EXAMPLES: dict[str, Callable[[GoldDocument], Example]] = {
    "segmenter": _segmenter,
    "parser": _parser,
    "linker": _linker,
    "spans": _spans,
}
