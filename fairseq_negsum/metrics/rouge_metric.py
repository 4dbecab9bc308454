"""ROUGE of a whole system."""

import logging
from collections.abc import Sequence

import numpy as np

from fairseq_negsum.metrics.base import Examples, Table
from fairseq_negsum.metrics.rouge import MEASURES, TOKENIZERS, score_pair

logger = logging.getLogger(__name__)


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
        scores = [
            score_pair(hypothesis, *references, tokenize=tokenize, best=self._best)
            for hypothesis, references in zip(hypotheses, examples.references, strict=True)
        ]
        return {measure: np.array([score[measure] for score in scores]) for measure in MEASURES}


def warn_of_other_scripts(texts: Sequence[str], what: str) -> None:
    def loses_much(text: str) -> bool:
        letters = [character for character in text if character.isalpha()]
        return 5 * sum(not letter.isascii() for letter in letters) > len(letters)

    if numbers := [number for number, text in enumerate(texts, 1) if not text.isascii() and loses_much(text)]:
        logger.warning(
            "%d of %d %s have many letters other than A to Z, which ROUGE-1.5.5 discards (first: number %d). "
            "--tokenizer unicode keeps them",
            *(len(numbers), len(texts), what, numbers[0]),
        )
