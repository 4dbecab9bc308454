"""Access to what is installed apart from the package, with a plain error until it is."""

from __future__ import annotations

import re
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fairseq_negsum.base.errors import NegsumError

if TYPE_CHECKING:
    from spacy.language import Language

SPACY_MODEL = "en_core_web_sm"


def is_installed(package: str) -> bool:
    # A folder of that name in the working directory is found too, as a namespace package with no origin.
    spec = find_spec(package)
    return spec is not None and spec.origin is not None


def require_fairseq() -> None:
    if not is_installed("fairseq"):
        raise NegsumError("fairseq is not installed yet. Run `negsum setup` once.")


def require_spacy_model() -> None:
    if not is_installed(SPACY_MODEL):
        raise NegsumError(f"spaCy's model {SPACY_MODEL} is not installed yet. Run `negsum setup` once.")


@cache
def spacy_pipeline() -> Language:
    require_spacy_model()
    import spacy

    nlp = spacy.load(SPACY_MODEL)
    # It takes marks and emoji off a word one at a time, and searches the whole word for each. A long run stays whole.
    nlp.tokenizer.token_match = re.compile(r"\S{200}").match  # type: ignore[union-attr]
    return nlp
