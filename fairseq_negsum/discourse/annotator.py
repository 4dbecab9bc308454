"""From an article's text, and whatever is known of it already, to its whole annotation."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from fairseq_negsum.discourse.analysis import Analysis, Bools, analyse
from fairseq_negsum.discourse.annotation import BLANK, Annotation, Layers
from fairseq_negsum.discourse.builtin import coreference, parser, segmenter
from fairseq_negsum.discourse.builtin.weights import load_weights
from fairseq_negsum.discourse.grammar import needed_edus
from fairseq_negsum.text.plain_text import Ints
from fairseq_negsum.text.turns import Span

NO_LAYERS = Layers()


class Annotator:
    def __init__(self, weights: Path) -> None:
        self.choosers = load_weights(weights)

    def __call__(self, text: str, given: Layers = NO_LAYERS) -> Annotation:
        """A blank text has no EDU."""
        tokens = analyse(text, given.sentences)
        return BLANK if tokens is None else self.complete(text, tokens, given)

    def edus(self, text: str) -> list[Span]:
        """The segmenter alone."""
        tokens = analyse(text)
        return [] if tokens is None else tokens.spans(segmenter.segment(self.choosers["segmenter"], tokens))

    def complete(self, text: str, tokens: Analysis, given: Layers = NO_LAYERS) -> Annotation:
        if given.edus:
            edus, heads = given.edus, given.heads
            firsts = tokens.tokens_at([start for start, _ in edus])
        else:
            firsts = segmenter.segment(self.choosers["segmenter"], tokens)
            edus, heads = tokens.spans(firsts), None
        heads = heads or parser.parse(self.choosers["parser"], tokens, firsts)
        entities = given.entities
        if entities is None:
            entities = coreference.resolve(self.choosers["linker"], self.choosers["spans"], tokens)

        opens = _opens_sentence(tokens, firsts, edus, given.sentences)
        bounds = pairwise([*np.flatnonzero(opens).tolist(), len(edus)])
        sentences = [(edus[first][0], edus[following - 1][1]) for first, following in bounds]
        chains = sorted(chain for mentions in entities if len(chain := sorted(set(mentions))) > 1)
        return Annotation(sentences, edus, heads, chains, needed_edus(tokens, firsts, np.cumsum(opens)))


def _opens_sentence(tokens: Analysis, firsts: Ints, edus: list[Span], given: list[Span] | None) -> Bools:
    """For each EDU. Where an EDU runs over the end of a sentence, the two sentences become one."""
    if given is not None:
        first, last = np.searchsorted([start for start, _ in given], np.array(edus) - [0, 1], side="right").T
        opens = first != np.roll(last, 1)
    else:
        opens = tokens.after_stop[firsts]
    opens[0] = True
    return np.asarray(opens)
