"""A meeting's overview: what it was about, and for each stretch its topics and one thing that was said."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np

from fairseq_negsum.checking.details import Details
from fairseq_negsum.checking.passages import Passages
from fairseq_negsum.inference import length
from fairseq_negsum.inference.length import Draft
from fairseq_negsum.inference.minutes.chooser import Scores
from fairseq_negsum.inference.minutes.tasks import short_name
from fairseq_negsum.inference.minutes.topics import Topics
from fairseq_negsum.inference.minutes.writer import LONGEST_QUOTE, Asked, Writer, quoted
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.words import content_stems
from fairseq_negsum.writers.published import PROMPT

_SHORT = 300  # Words. Such a meeting has no stretches.
_READ, _CHECKED = 200, 80  # The words that are read for one sentence, and those that it is checked against.
_WORDS_A_STRETCH, _LEAST_STRETCH, _TOPICS = 40, 150, 3
_QUOTES, _LEAST_QUOTE, _LEAST_WORDS = 2, 8, 45
_USUAL_QUESTION = PROMPT.partition("\n")[2]
_ABOUT = "The meeting was about"
_FIRST, _LAST = "First, the group discussed", "Lastly, the team talked about"
_BETWEEN = ("Then they moved on to", "Next came", "They went on to")


def overview(lines: Sequence[Line], scores: Scores, points: Sequence[str], writer: Writer, words: int) -> str:
    """`points` are the sentences of the sections, which a short meeting's overview takes up."""
    sizes = np.array([line.words for line in lines])
    if sizes.sum() <= _SHORT:
        drafts = [_of_a_short_one(lines, scores, points, writer, min(words, max(int(sizes.sum()) // 2, _LEAST_WORDS)))]
    else:
        count = max(2, min(words // _WORDS_A_STRETCH, int(sizes.sum()) // _LEAST_STRETCH))
        weight = np.cumsum(scores * sizes)
        cuts = np.searchsorted(weight, weight[-1] * np.arange(1, count) / count).tolist()
        stretches = [range(a, b) for a, b in pairwise(sorted({0, *cuts, len(lines)}))]
        drafts = _of_stretches(lines, scores, stretches, writer)
    drafts = length.without_repeats(drafts if any(drafts) else [[quoted(lines[int(scores.argmax())])]])
    return " ".join(sentence for draft in length.within(drafts, words, []) for sentence in draft)


def _of_a_short_one(lines: Sequence[Line], scores: Scores, points: Sequence[str], writer: Writer, words: int) -> Draft:
    """The chat model's first sentence, and whatever adds to it: the points, its other sentences, the best lines."""
    (written,) = writer.answers([Asked(lines, _USUAL_QUESTION)], beam=4)
    quotes = [quoted(lines[number]) for number in np.argsort(-scores, kind="stable")[:_QUOTES]]
    draft, passages, told = list[str](), Passages(lines), set[str]()
    for sentence in (*written[:1], *points, *written[1:], *quotes):
        stems, left = set(content_stems(sentence)), words - len(" ".join(draft).split())
        is_new = 2 * len(stems - told) >= len(stems) or (
            sentence in points and Details(" ".join(draft)).missing(sentence)
        )
        is_wanted = is_new and len(sentence.split()) <= left
        if is_wanted and (sentence not in written or writer.supports(lines, sentence)):
            draft.append(sentence)
            told |= stems
    return sorted(draft, key=lambda sentence: [line.span for line in passages.evidence(sentence)])


def _of_stretches(lines: Sequence[Line], scores: Scores, stretches: Sequence[range], writer: Writer) -> list[Draft]:
    # A meeting says at its start what it is for.
    early = scores * (1 + (np.arange(len(lines)) < len(lines) / 8))
    asked = [Asked(_best(lines, early, range(len(lines))), "What was this meeting about?", _ABOUT)]
    for best in (_best(lines, scores, stretch) for stretch in stretches):
        speaker = Counter(line.speaker for line in best for _ in line.text.split()).most_common(1)[0][0]
        asked.append(
            Asked(
                best,
                "What did {name} say? Answer in one sentence.",
                "{name} said that",
                short_name(speaker) or "The speaker",
            )
        )
    about, *said = (draft[:1] for draft in writer.answers(asked))

    topics = Topics(lines, scores)
    opening = [text for text in about if _was_said(text.removeprefix(_ABOUT), asked[0].lines)]
    main = _listed("The main topics were" if opening else _ABOUT, topics.take(range(len(lines)), _TOPICS))
    drafts = [opening + main]
    for number, (stretch, own, draft) in enumerate(zip(stretches, asked[1:], said, strict=True)):
        start = _FIRST if not number else _LAST if stretch is stretches[-1] else _BETWEEN[(number - 1) % len(_BETWEEN)]
        told = [
            text
            for text in draft
            if writer.supports(Passages(own.lines).passage(text, _CHECKED, attrgetter("words")), text)
        ]
        short = (n for n in stretch if _LEAST_QUOTE <= lines[n].words <= LONGEST_QUOTE and lines[n].text.endswith("."))
        quotes = [quoted(lines[n]) for n in heapq.nlargest(1, short, scores.__getitem__)]
        drafts.append(_listed(start, topics.take(stretch, _TOPICS)) + (told or quotes))
    return drafts


def _best(lines: Sequence[Line], scores: Scores, stretch: range) -> list[Line]:
    chosen, left = list[int](), _READ
    for number in sorted(stretch, key=scores.__getitem__, reverse=True):
        if (size := lines[number].words) <= left:
            chosen.append(number)
            left -= size
    return [lines[number] for number in sorted(chosen)]


def _was_said(text: str, lines: Sequence[Line]) -> bool:
    """No few lines entail what a meeting was about, so its words must be theirs."""
    stems, said = content_stems(text), {stem for line in lines for stem in content_stems(line.text)}
    return bool(stems) and 5 * sum(stem in said for stem in stems) >= 4 * len(stems)


def _listed(start: str, topics: Sequence[str]) -> Draft:
    names = " and ".join(filter(None, [", ".join(topics[:-1]), *topics[-1:]]))
    return [f"{start.replace('topics were', 'topic was') if len(topics) == 1 else start} {names}."] if topics else []
