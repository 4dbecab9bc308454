"""EDU segmentation: each token chooses whether an EDU starts with it."""

import numpy as np

from fairseq_negsum.discourse.analysis import FINITE_VERBS, VERBS, Analysis, Bools
from fairseq_negsum.discourse.builtin.chooser import Ensemble, Problem, bucket, joined
from fairseq_negsum.text.plain_text import Ints

_THRESHOLD = 0.4  # F1 is best below one half.


def segment(chooser: Ensemble, tokens: Analysis) -> Ints:
    """The first token of each EDU."""
    starts = chooser.probabilities(problem(tokens))[:, 1] > _THRESHOLD
    starts = beside_punctuation(tokens, starts) | tokens.after_stop
    # An EDU has a word, unless its whole sentence has none.
    firsts = np.flatnonzero(starts)
    is_wordless = np.logical_and.reduceat(tokens.is_punctuation, firsts)
    follows_marks = np.roll(is_wordless & tokens.after_stop[firsts], 1)
    return np.asarray(firsts[tokens.after_stop[firsts] | ~(is_wordless | follows_marks)])


def beside_punctuation(tokens: Analysis, starts: Bools) -> Bools:
    """Moves each start so that a quotation mark or a comma stays with the word that it leans on."""
    space_before = np.roll(tokens.space_after, 1) | tokens.after_break
    opens = tokens.is_punctuation & space_before & ~tokens.space_after
    closes = tokens.is_punctuation & ~space_before & ~tokens.has_tag(": -LRB- HYPH")
    moved = np.zeros(len(tokens) + 1, bool)
    for token in np.flatnonzero(starts).tolist():
        while token > 0 and opens[token - 1]:
            token -= 1
        while token < len(tokens) and closes[token]:
            token += 1
        moved[token] = True
    return moved[:-1]


def problem(tokens: Analysis) -> Problem:
    t, here = tokens, tokens.index
    before, after = t.near(here, -1), t.near(here, 1)
    verbs, finite = (np.append(0, np.cumsum(t.has_tag(tags))) for tags in (VERBS, FINITE_VERBS))
    subject = t.first_child(t.has_dep("nsubj nsubjpass csubj expl")) >= 0

    # The largest phrase that starts with each token, and the largest that ends with it.
    deepest_first = np.argsort(-t.depth, kind="stable")
    opened, closed = here.copy(), here.copy()
    opened[t.left[deepest_first]] = deepest_first
    closed[t.right[deepest_first]] = deepest_first
    word_before = np.maximum.accumulate(np.where(t.is_punctuation, 0, here))[before]

    features = [t.word, t.word[before], t.word[after], t.tag, t.dep, t.shape, t.entity_type * 2 + t.starts_entity]
    features += [joined(t.tag[before], t.tag), joined(t.tag, t.tag[after]), joined(t.word, t.tag[after])]
    features += [joined(t.word, t.dep), joined(t.word[before], t.word), joined(t.tag[before], t.word)]
    features += [joined(t.starts_sentence, t.tag[before]), joined(t.starts_sentence, t.starts_sentence[after])]
    features += [joined(t.space_after[before], t.space_after, t.is_punctuation[before], t.is_punctuation)]
    features += [joined(t.shape[before], t.shape), t.tag[t.near(here, 2)], t.tag[t.near(here, -2)]]
    features += [joined(t.word, t.shape, t.is_punctuation[before]), joined(t.tag, t.shape, t.tag[before])]
    features += [joined(t.tag[before], t.tag, t.tag[after]), joined(t.tag, t.dep, t.tag[before])]
    for phrase in (opened, closed[word_before], opened[after]):
        head, side = t.head[phrase], np.sign(t.head_offset[phrase])
        clauses = (verbs[t.right[phrase] + 1] > verbs[t.left[phrase]]) * 1
        clauses += finite[t.right[phrase] + 1] > finite[t.left[phrase]]
        features += [joined(t.dep[phrase], side), joined(t.dep[phrase], t.tag[phrase], subject[phrase])]
        features += [joined(t.dep[phrase], t.tag[head]), joined(t.dep[phrase], t.dep[head], side)]
        features += [joined(t.dep[phrase], clauses), bucket(t.right[phrase] - t.left[phrase])]
    head = t.head[opened]
    features += [joined(t.dep[opened], t.word[head]), joined(t.dep[opened], t.word), joined(t.dep[opened], t.tag)]
    features += [joined(t.dep[opened], t.dep[closed[word_before]], word_before == before)]
    features += [joined(t.dep[opened], bucket(abs(here - head))), t.word[t.head], joined(t.dep, t.dep[t.head])]
    # Is there a verb since the last mark, and before the next one?
    marks = np.flatnonzero(t.has_tag(", . : -LRB- -RRB-") | t.starts_sentence)
    stretch = np.searchsorted(marks, here, side="right")
    last, following = marks[(stretch[before] - 1).clip(0)], np.append(marks, len(t))[stretch]
    features += [joined(verbs[here] > verbs[last], verbs[following] > verbs[here], t.tag[before])]
    features += [joined(t.tag[last], t.word[t.near(last, 1)], t.tag[before]), bucket(following - here)]
    features += _around(t)

    vectors = np.concatenate([t.vectors, t.vectors[opened]], axis=1)
    return Problem(features, vectors, here, np.stack([here, here], axis=1), [np.arange(2)])


def _around(t: Analysis) -> list[Ints]:
    """The nearest verbs, and the capital of a common word, which shows where a heading runs into a sentence."""
    here = t.index
    before, is_verb = t.near(here, -1), t.has_tag(VERBS)
    last_verb, opening = (
        np.maximum.accumulate(np.where(mask, here, 0))[before] for mask in (is_verb, t.starts_sentence)
    )
    next_verb = np.minimum.accumulate(np.where(is_verb, here, len(t) - 1)[::-1])[::-1]
    is_common = np.isin(t.word, t.word[t.is_lower]) | t.is_stop_word
    return [
        t.suffix,
        t.suffix[before],
        joined(
            t.is_lower, t.is_punctuation, is_common, t.is_punctuation[before], t.is_lower[before], last_verb >= opening
        ),
        bucket(here - opening),
        joined(t.word[last_verb], (here - last_verb).clip(max=3)),
        joined(t.tag[next_verb], (next_verb - here).clip(max=5), t.dep[next_verb]),
        joined(t.word, t.tag[next_verb], next_verb - here < 5),
        joined(t.word[before], t.tag),
        joined(t.word, t.word[t.near(here, 1)]),
        joined(t.tag[last_verb], t.tag[next_verb], t.word),
        joined(t.dep[last_verb], t.dep[next_verb], t.tag[before]),
    ]
