"""Which EDUs an EDU needs if it is to be read without the rest of its sentence."""

import numpy as np

from fairseq_negsum.discourse.analysis import FINITE_VERBS, Analysis, string_ids
from fairseq_negsum.text.plain_text import Ints

_ARGUMENTS = "nsubj nsubjpass csubj csubjpass expl aux auxpass neg dobj dative attr acomp oprd ccomp xcomp pcomp pobj"
# What follows these is asserted. After "denied" or "hoped" it is not, so those stay.
_SAYING = string_ids(
    "say says said tell tells told report reports reported add adds added announced wrote confirmed".split()  # noqa: SIM905
)
_CONDITIONS = string_ids(["if", "unless"])


def needed_edus(tokens: Analysis, firsts: Ints, sentence_of: Ints) -> list[tuple[int, int]]:
    """Pairs (a, b) of one sentence, where a needs b: for its verb, its arguments or its condition."""
    t = tokens
    edu = (np.searchsorted(firsts, t.index, side="right") - 1).clip(0)
    above = edu[t.head]
    crosses = (edu != above) & (sentence_of[edu] == sentence_of[above]) & ~t.is_punctuation

    marker, auxiliary = t.first_child(t.has_dep("mark")), t.first_child(t.has_dep("aux auxpass"))
    is_finite = t.has_tag(FINITE_VERBS)[np.where(auxiliary >= 0, auxiliary, t.index)]
    is_clause = is_finite & (t.first_child(t.has_dep("nsubj nsubjpass expl")) >= 0) & (marker < 0)
    is_clause &= ~t.has_tag("WDT WP WP$ WRB")[t.left]
    asserts = t.has_dep("ROOT") & (t.first_child(t.has_dep("neg")) < 0)
    is_reported = t.has_dep("ccomp") & (asserts & np.isin(t.word, _SAYING))[t.head]
    stands_alone = is_clause & (is_reported | (t.has_dep("conj parataxis") & t.has_dep("ROOT")[t.head]))
    is_needed = t.has_dep(_ARGUMENTS) | ((marker >= 0) & np.isin(t.word[marker], _CONDITIONS))

    # "and" hangs on the first of two clauses, but its EDU is the second's, which decides for itself.
    up, down = crosses & ~stands_alone & ~t.has_dep("cc"), crosses & is_needed
    pairs = np.concatenate([np.stack([edu, above], axis=1)[up], np.stack([above, edu], axis=1)[down]])
    return sorted({(a, b) for a, b in pairs.tolist()})
