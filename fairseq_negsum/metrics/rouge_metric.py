"""ROUGE of a whole system."""

import logging
import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from fairseq_negsum.metrics.base import Examples, Table
from fairseq_negsum.metrics.rouge import MEASURES, TOKENIZERS, score_pair

logger = logging.getLogger(__name__)

_OTHER_CHARACTER = re.compile(r"[^\x00-\x7f]")


class Rouge:
    def __init__(self, tokenizer: str, best_reference: bool) -> None:
        self._tokenizer, self._best = tokenizer, best_reference
        self._checked_references = False
        self.signature = "rouge:1.5.5|stem:porter|L:files2rouge|Lsum:sentences"
        self.signature += ("|tokenizer:unicode" if tokenizer == "unicode" else "") + (
            "|ref:best" if best_reference else ""
        )

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]:
        if self._tokenizer != "unicode":
            warn_of_other_scripts(hypotheses, "summaries")
            if not self._checked_references:
                warn_of_other_scripts([" ".join(references) for references in examples.references], "references")
                self._checked_references = True
        tokenize = TOKENIZERS[self._tokenizer]
        scores = (
            score_pair(hypothesis, *references, tokenize=tokenize, best=self._best).values()
            for hypothesis, references in zip(hypotheses, examples.references, strict=True)
        )
        table = np.fromiter(chain.from_iterable(chain.from_iterable(scores)), float).reshape(-1, len(MEASURES), 3)
        return {measure: table[:, number] for number, measure in enumerate(MEASURES)}


def warn_of_other_scripts(texts: Sequence[str], what: str) -> None:
    def loses_much(text: str) -> bool:
        others = sum(map(str.isalpha, _OTHER_CHARACTER.findall(text)))
        return others > 0 and 5 * others > sum(map(str.isalpha, text))

    if numbers := [number for number, text in enumerate(texts, 1) if not text.isascii() and loses_much(text)]:
        logger.warning(
            "%d of %d %s have many letters other than A to Z, which ROUGE-1.5.5 discards (first: number %d). "
            "--tokenizer unicode keeps them",
            *(len(numbers), len(texts), what, numbers[0]),
        )
