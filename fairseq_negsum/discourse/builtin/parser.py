"""Discourse dependency parsing: each EDU chooses its head, or itself to be the root."""

import numpy as np

from fairseq_negsum.discourse.analysis import NOUNS, VERBS, Analysis
from fairseq_negsum.discourse.annotation import Heads
from fairseq_negsum.discourse.builtin.chooser import Ensemble, Problem, bucket, joined
from fairseq_negsum.discourse.builtin.trees import best_tree
from fairseq_negsum.discourse.builtin.word_sets import shared, word_sets
from fairseq_negsum.text.plain_text import Ints

_OFFSETS = np.arange(-36, 9)  # A window keeps the time linear.
_OPENING = 4  # The first EDUs are candidates too, at any distance.


def parse(chooser: Ensemble, tokens: Analysis, firsts: Ints) -> Heads:
    """`firsts` holds each EDU's first token."""
    posed = problem(tokens, firsts)
    return best_tree(posed.candidates, chooser.probabilities(posed))


def problem(tokens: Analysis, firsts: Ints) -> Problem:
    t, count = tokens, len(firsts)
    here, lasts, tops = np.arange(count), np.append(firsts[1:], len(t)) - 1, t.tops(firsts)
    edu_of = np.searchsorted(firsts, t.index, side="right") - 1
    parent = edu_of[t.head[tops]]
    opens = t.starts_sentence[firsts] | t.has_tag(".")[t.near(firsts, -1)]
    opens[0] = True
    sentence, openers = np.cumsum(opens) - 1, np.flatnonzero(opens)
    place, size = here - openers[sentence], np.bincount(sentence)[sentence]
    first_word = t.near(firsts + t.is_punctuation[firsts], 0)
    subject = t.first_child(t.has_dep("nsubj nsubjpass expl"))[tops]
    auxiliary = t.first_child(t.has_dep("aux auxpass"))[tops]
    subject_word = np.where(subject >= 0, t.word[subject], 0)
    tense = np.where(auxiliary >= 0, t.tag[auxiliary], t.tag[tops])

    # A sentence's main EDU holds its root, or what is reported if the root is a verb of saying.
    clause = t.first_child(t.has_dep("ccomp"))[tops]
    reports = (clause >= 0) & (edu_of[clause] != here)
    is_root = parent == here
    role = np.select([is_root & reports, is_root, t.has_dep("ccomp")[tops] & is_root[parent]], [1, 2, 3], 0)
    subject_outside = np.where(subject < 0, 0, 1 + (edu_of[subject] != here))
    is_main = (role >= 2) * 1
    has_verb = np.add.reduceat(t.has_tag(VERBS), firsts, dtype=np.int64) > 0
    ends_open = ~t.is_punctuation[lasts[np.append(openers[1:], count) - 1]][sentence]
    quoted = t.in_quotes[tops]

    # Each EDU by itself.
    features = [t.word[first_word], t.tag[firsts], joined(t.word[first_word], t.word[t.near(first_word, 1)])]
    features += [t.word[tops], t.tag[tops], t.dep[tops], joined(t.dep[tops], np.sign(parent - here)), tense]
    features += [t.tag[lasts], np.where(t.is_punctuation[lasts], t.word[lasts], 0), t.tag[t.near(firsts, -1)]]
    features += [subject_word, np.where(subject >= 0, joined(t.tag[subject], t.entity_type[subject]), -1)]
    features += [np.where(subject >= 0, t.word[t.left[subject]], 0), np.where(auxiliary >= 0, t.word[auxiliary], 0)]
    features += [joined(place.clip(max=4), (size - place).clip(max=4)), bucket(lasts - firsts), bucket(here)]
    features += [role, subject_outside, joined(has_verb, ends_open, size == 1), quoted, bucket(sentence)]
    features += [joined(t.tag[first_word], t.tag[t.near(first_word, 1)]), t.dep[first_word]]
    features += [t.word[first_word[openers]][sentence], t.tag[lasts[np.append(openers[1:], count) - 1]][sentence]]
    mean = np.add.reduceat(t.vectors, firsts) / (lasts - firsts + 1).clip(1).astype(np.float32)[:, None]

    # Each EDU i with each of its candidates j.
    i = here[:, None]
    opening = np.where(np.arange(_OPENING) < i + _OFFSETS[0], np.arange(_OPENING), -1)
    candidates = np.concatenate([opening, i + _OFFSETS], axis=1)
    candidates[(candidates < 0) | (candidates >= count)] = -1
    j = candidates.clip(0)
    side, apart = np.sign(j - i) + 1, sentence[j] - sentence[i]
    content = ~t.is_stop_word & ~t.is_punctuation
    words = word_sets(t.word, content, edu_of, count)
    nouns = word_sets(t.word, content & t.has_tag(NOUNS), sentence[edu_of], len(openers))[sentence]
    overlap = shared(nouns, i, j)
    mains = np.cumsum(is_main)
    syntax = np.select(
        [i == j, parent[i] == j, parent[j] == i, parent[i] == parent[j], parent[parent][i] == j], [1, 2, 3, 4, 5], 0
    )
    # Syntax as discourse has it: what is reported takes the place of the verb that reports it.
    stand_in = np.where(reports, edu_of[clause], here)
    is_reported = reports[parent] & (stand_in[parent] == here)
    by_syntax = np.where(reports, stand_in, stand_in[np.where(is_reported, parent[parent], parent)])
    first_conjunct = tops
    for _ in range(4):
        first_conjunct = np.where(t.has_dep("conj")[first_conjunct], t.head[first_conjunct], first_conjunct)
    arcs = edu_of[~t.is_punctuation] * count + edu_of[t.head][~t.is_punctuation]
    reach = edu_of[t.right[tops]]
    brackets = np.cumsum(t.has_tag("-LRB-") * 1 - t.has_tag("-RRB-"))[tops]
    dated = np.add.reduceat(t.has_entity_type("DATE"), firsts, dtype=np.int64) > 0
    dated_sentence = np.bincount(sentence, dated)[sentence] > 0
    opener = first_word[openers][sentence]
    pair_features = [
        ((by_syntax[i] == j) * 2 + (by_syntax[j] == i)) * 8
        + (by_syntax[by_syntax][i] == j) * 4
        + (by_syntax[i] == by_syntax[j]) * 2
        + (stand_in[edu_of[first_conjunct]][i] == j),
        (np.isin(i * count + j, arcs) * 2 + np.isin(j * count + i, arcs)) * 3 + side,
        ((reach[j] - i).clip(-3, 1) + 3) * 6 + side * 2 + (apart == 0),
        ((t.depth[tops][i] - t.depth[tops][j]).clip(-3, 3) + 3) * 6 + side * 2 + (apart == 0),
        ((brackets[i] - brackets[j]).clip(-1, 1) + 1) * 8
        + dated_sentence[i] * 4
        + dated_sentence[j] * 2
        + (apart == 0),
        (t.tag[opener][i] == t.tag[opener][j]) * 4
        + (t.word[opener][i] == t.word[opener][j]) * 2
        + (t.tag[tops][i] == t.tag[tops][j]),
        np.where(j == i - 1, t.tag[first_word][i], 0),
        np.where((j > i) & (apart == 0), t.tag[first_word][i], 0),
        np.where(apart == -1, t.tag[opener][i], 0),
        np.where(apart < -1, t.tag[opener][i], 0),
        np.where(
            apart == 0,
            (place[i].clip(max=3) * 4 + place[j].clip(max=3)) * 3 + side,
            50 + place[i].clip(max=2) * 3 + place[j].clip(max=2),
        ),
        bucket(abs(j - i)) * 3 + side,
        bucket(abs(apart)) * 3 + np.sign(apart) + 1,
        (syntax * 3 + side) * 2 + (apart == 0),
        np.where(parent[i] == j, t.dep[tops][i], 0),
        np.where(parent[j] == i, t.dep[tops][j], 0),
        (role[i] * 4 + role[j]) * 2 + (apart == 0),
        bucket(abs(mains[i] - mains[j])) * 2 + is_main[j],
        shared(words, i, j).clip(max=3) * 2 + (apart == 0),
        np.where(apart == 0, 5, overlap.clip(max=4)) * 2 + (overlap >= (overlap * (apart < 0)).max(1, keepdims=True)),
        ((subject_word[i] == subject_word[j]) & (subject[i] >= 0)) * 2 + (tense[i] == tense[j]),
        (t.word[first_word][i] == t.word[first_word][j]) * 2 + (t.word[tops][i] == t.word[tops][j]),
        (quoted[i] * 2 + quoted[j]) * 4 + ends_open[i] * 2 + ends_open[j],
        bucket(abs(np.cumsum(ends_open & opens)[i] - np.cumsum(ends_open & opens)[j])),
        ((edu_of[subject][i] == j) & (subject[i] >= 0)) * 2 + ((edu_of[subject][j] == i) & (subject[j] >= 0)),
    ]
    return Problem(features, np.concatenate([t.vectors[tops], mean], axis=1), here, candidates, pair_features)
