"""Coreference: each possible mention chooses an antecedent, or itself for none."""

import numpy as np

from fairseq_negsum.discourse.analysis import Analysis, Bools, Labels, string_ids
from fairseq_negsum.discourse.builtin.chooser import Ensemble, Floats, Problem, bucket, joined
from fairseq_negsum.discourse.builtin.mentions import Mentions, find_ends, find_mentions
from fairseq_negsum.discourse.builtin.word_sets import WordSets, shared, sizes, word_sets
from fairseq_negsum.text.plain_text import Ints
from fairseq_negsum.text.turns import Span

_NEAREST, _NEAREST_FOR_NOUNS = 24, 10
_NAMESAKES = 5
_PHRASE = 7  # How many words before its head count as a mention's own.
_NONE_BELOW = 0.55

_PRONOUNS = (
    "i me my mine myself",
    "you your yours yourself yourselves",
    "we us our ours ourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "this that",
    "these those",
)
_HE, _SHE, _IT, _THEY = 4, 5, 6, 7
_CLASHES = [{person, other} for person in (_HE, _SHE) for other in (_HE, _SHE, _IT, _THEY) if other != person]
_ACRONYMS = string_ids(["XX", "XXX", "XXXX", "X.X."])
_MEN = "mr mr. sir king prince lord man boy father son brother husband uncle spokesman chairman"
_WOMEN = "mrs mrs. ms ms. miss queen princess lady woman girl mother daughter sister wife aunt spokeswoman actress"
_DETERMINERS = ("the", "this that these those", "a an", "some any no every each another all many several other")


class _Classes:
    def __init__(self, *classes: str) -> None:
        self._labels = Labels(" ".join(classes))
        self._class = np.repeat(np.arange(len(classes) + 1), [1, *(len(words.split()) for words in classes)])

    def of(self, words: Ints) -> Ints:
        """From 1, and 0 for any other word."""
        return self._class[self._labels.number(words)]


_PRONOUN, _GENDER, _DETERMINER = _Classes(*_PRONOUNS), _Classes(_MEN, _WOMEN), _Classes(*_DETERMINERS)


def resolve(linker: Ensemble, spans: Ensemble, tokens: Analysis) -> list[list[Span]]:
    mentions = find_mentions(tokens)
    if len(mentions) < 2:
        return []
    posed = problem(tokens, mentions)
    entity = _cluster(posed.candidates, linker.probabilities(posed), _PRONOUN.of(tokens.word[mentions.head]))
    linked = np.flatnonzero(np.bincount(entity)[entity] > 1)
    if not len(linked):
        return []
    firsts, lasts = find_ends(spans, tokens, mentions.take(linked))
    found = zip(tokens.start[firsts].tolist(), tokens.end[lasts].tolist(), strict=True)
    entities: dict[int, list[Span]] = {}
    for span, number in sorted(dict(zip(found, entity[linked].tolist(), strict=True)).items()):
        entities.setdefault(number, []).append(span)
    return [spans for spans in entities.values() if len(spans) > 1]


def _cluster(candidates: Ints, probabilities: Floats, pronoun: Ints) -> Ints:
    """From left to right, a mention joins the entity whose mentions together are its likeliest antecedent."""
    entity = np.arange(len(candidates))
    called = np.where((pronoun >= _HE) & (pronoun <= _THEY), pronoun, 0)  # No entity is both "he" and "she".
    for mention in np.flatnonzero(probabilities[:, 0] < _NONE_BELOW).tolist():
        totals: dict[int, float] = {}
        for other, probability in zip(
            candidates[mention, 1:].tolist(), probabilities[mention, 1:].tolist(), strict=True
        ):
            if probability > 0.01 and {called[entity[other]], called[mention]} not in _CLASHES:
                totals[entity[other]] = totals.get(entity[other], 0.0) + probability
        if totals:
            entity[mention] = best = max(totals, key=totals.__getitem__)
            called[best] = called[best] or called[mention]
    return entity


def problem(tokens: Analysis, mentions: Mentions) -> Problem:
    t, head, here = tokens, mentions.head, np.arange(len(mentions))
    is_list, left, governor = mentions.is_list, t.left[head], t.head[head]
    pronoun = np.where(is_list, 0, _PRONOUN.of(t.word[head]))
    is_name = t.has_tag("NNP NNPS")
    determiner = np.where(t.first_child(t.has_dep("poss"))[head] >= 0, 5, _DETERMINER.of(t.word[left]))
    kind = np.select([is_list, pronoun > 0, is_name[head]], [7, 0, 6], np.array([1, 2, 3, 4, 4, 5])[determiner])
    plural = t.has_tag("NNS NNPS")[head] | is_list | np.isin(pronoun, (3, 7, 9))

    # The words of each mention, from its start to its head and a little beyond.
    offsets = np.arange(-_PHRASE, _PHRASE + 1)
    phrase = head[:, None] + offsets
    inside = (phrase >= left[:, None]) & (phrase <= t.right[head][:, None])
    phrase, owners = phrase.clip(0, len(t) - 1), np.broadcast_to(here[:, None], phrase.shape)
    words, before = t.word[phrase], inside & (offsets <= 0)
    content = inside & ~t.is_stop_word[phrase] & ~t.is_punctuation[phrase]
    modifiers = word_sets(words, content & (offsets < 0), owners, len(here))
    all_words = word_sets(words, content, owners, len(here))
    names = word_sets(words, before & is_name[phrase], owners, len(here))
    numbers = word_sets(words, inside & t.has_tag("CD")[phrase] & (abs(offsets) < 4), owners, len(here))
    core, whole = (words * (before & content)).sum(axis=1), (words * (inside & ~t.is_punctuation[phrase])).sum(axis=1)
    gender = np.where(before & (offsets > -4), _GENDER.of(words), 0).max(axis=1)
    name_words = np.where(before & is_name[phrase], words, 0)
    first_name = name_words[here, (name_words != 0).argmax(axis=1)]

    # The candidates: the nearest mentions, and from further back namesakes, people and recurring names.
    key = joined(np.where(pronoun > 0, pronoun, t.word[head]), is_list)
    _, group, total = np.unique(key, return_inverse=True, return_counts=True)
    namesakes, earlier = _earlier(key, _NAMESAKES)
    is_person = t.has_entity_type("PERSON")[head]
    mostly_person = np.bincount(group, is_person)[group] * 2 >= total[group]
    nearest = here[:, None] - np.arange(1, _NEAREST + 1)
    nearest[pronoun == 0, _NEAREST_FOR_NOUNS:] = -1
    groups = (
        namesakes,
        _earlier(np.where(pronoun > 0, here, core), 1)[0],
        _earlier(np.where(first_name == 0, here, first_name), 2)[0],
        _latest(mostly_person | (gender > 0), 3, np.isin(pronoun, (1, 2, _HE, _SHE))),
        _latest(is_name[head] & (total[group] > 2) & ~mostly_person, 2, (kind == 2) | (kind == 3) | (pronoun == _IT)),
    )
    others = np.sort(np.concatenate([nearest.clip(-1), *groups], axis=1), axis=1)[:, ::-1]
    others[:, 1:][others[:, 1:] == others[:, :-1]] = -1
    candidates = np.concatenate([here[:, None], others], axis=1)

    # Each mention by itself.
    features = [t.word[head], t.tag[head], t.dep[head], t.entity_type[head], kind, pronoun, gender, t.shape[head]]
    features += [np.where(left < head, t.word[left], 0), t.word[governor], joined(t.dep[head], t.dep[governor])]
    features += [t.word[t.near(left, -1)], t.word[t.near(head, 1)], t.tag[t.near(head, 1)], t.tag[t.near(left, -1)]]
    features += [bucket(head - left), bucket(t.right[head] - head), joined(kind, bucket(earlier)), mostly_person]
    features += [joined(kind, bucket(total[group])), t.in_quotes[head], bucket(t.sentence[head]), plural]
    features += [joined(pronoun, t.word[governor]), joined(pronoun, t.tag[t.near(head, 2)])]
    features += [joined(pronoun, t.first_child(t.has_dep("ccomp xcomp"))[governor] > head)]

    # Each mention i with each of its candidates j.
    i, j = here[:, None], candidates.clip(0)
    is_self, valid = i == j, candidates >= 0
    same_key = (key[i] == key[j]) & ~is_self
    nested = np.select([(head[j] >= left[i]) & ~is_self, (t.right[head][j] >= head[i]) & ~is_self], [1, 2], 0)
    human = mostly_person | (gender > 0) | np.isin(pronoun, (1, 2, _HE, _SHE))
    sex = np.select([pronoun == _HE, pronoun == _SHE], [1, 2], gender)
    agrees = (plural[i] == plural[j]) & (human[i] == human[j]) & (sex[i] + sex[j] != 3) & valid & ~is_self
    is_subject = t.has_dep("nsubj nsubjpass")[head]
    unit = t.vectors[head] / np.linalg.norm(t.vectors[head], axis=1, keepdims=True).clip(1e-6)
    initials = (t.initial[phrase] * (before & is_name[phrase])).sum(axis=1)
    is_acronym = is_name[head] & np.isin(t.shape[head], _ACRONYMS)
    first_letter = t.initial[phrase][here, (name_words != 0).argmax(axis=1)]

    def containment(sets: WordSets) -> Ints:
        common, size = shared(sets, i, j), sizes(sets)
        state = [np.where(size[x] == 0, 0, 1 + (common > 0) + (common == size[x])) for x in (i, j)]
        return np.asarray((state[0] * 4 + state[1]) * 2 + same_key)

    pair_features = [
        kind[i] * 8 + kind[j],
        bucket(i - j) * 2 + (pronoun[i] > 0),
        bucket(t.sentence[head][i] - t.sentence[head][j]) * 4 + (pronoun[i] > 0) * 2 + same_key,
        ((same_key * 2 + (core[i] == core[j])) * 2 + (whole[i] == whole[j])) * 8 + kind[i],
        containment(modifiers),
        containment(all_words),
        containment(names),
        containment(numbers),
        nested * 8 + (governor[i] == head[j]) * 4 + (governor[j] == head[i]) * 2 + (governor[i] == governor[j]),
        np.where(governor[i] == head[j], t.dep[head][i], 0),
        np.where(t.head[governor][i] == governor[j], t.dep[head][j], 0),
        (plural[i] * 2 + plural[j]) * 12 + (sex[i] * 3 + sex[j]),
        pronoun[i] * 4 + human[j] * 2 + plural[j],
        np.where(agrees, np.cumsum(agrees, axis=1).clip(max=7), 0) * 4 + is_subject[j] * 2 + (pronoun[i] > 0),
        np.where(same_key & valid, np.cumsum(same_key & valid, axis=1).clip(max=5), 0) * 8 + kind[i],
        np.where(agrees & is_subject[j], np.cumsum(agrees & is_subject[j], axis=1).clip(max=4), 0) * 8 + kind[i],
        (t.entity_type[head][i] == t.entity_type[head][j]) * 4 + t.in_quotes[head][i] * 2 + t.in_quotes[head][j],
        bucket(total[group][j]) * 2 + (pronoun[i] > 0),
        (is_acronym[i] * 2 + is_acronym[j]) * 4
        + (first_letter[i] == first_letter[j]) * 2
        + (initials[i] == initials[j]),
        (t.word[governor][i] == t.word[governor][j]) * 2 + (t.dep[head][i] == t.dep[head][j]),
    ]
    pair_features = [np.where(is_self, 63, feature) for feature in pair_features]
    return Problem(features, unit * np.float32(10), here, candidates, pair_features)


def _earlier(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """For each mention, the `count` nearest earlier ones with the same key (or -1), and how many there are."""
    order = np.argsort(keys, kind="stable")
    rank = np.argsort(order)
    number = rank - np.searchsorted(keys[order], keys)
    back = np.arange(1, count + 1)
    return np.where(back <= number[:, None], order[(rank[:, None] - back).clip(0)], -1), number


def _latest(wanted: Bools, count: int, asking: Bools) -> Ints:
    """For each asking mention, the `count` nearest earlier ones among `wanted` (or -1)."""
    places = np.append(np.flatnonzero(wanted), -1)
    back = (np.cumsum(wanted) - wanted)[:, None] - np.arange(1, count + 1)
    return np.where(asking[:, None], places[back.clip(-1)], -1)
