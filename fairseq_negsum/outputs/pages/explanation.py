"""Evidence in the shape that `explain.html` lays out."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import singledispatch
from itertools import pairwise
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.checking.results import Check, CheckedSentence
from fairseq_negsum.inference.engine import Cited, Explanation
from fairseq_negsum.inference.evidence import PartEvidence, Shown, Written
from fairseq_negsum.inference.extractive import Extracted
from fairseq_negsum.outputs.pages import write_page
from fairseq_negsum.text.turns import Span, Turn

_LEAST_FALL = 1.0  # In nats. A sentence rests on a turn if it falls this far, and a third as far as it can.
_LEVELS = 14


def write_explanations(
    out: Path, found: Sequence[tuple[str, Explanation | NegsumError]], model: str | None, overwrite: bool
) -> None:
    """Each comes with its input's id."""
    items = [
        dict.fromkeys(("error", "extract", "parts", "minutes", "check"))
        | {"id": id_}
        | (
            {"error": str(own)}
            if isinstance(own, NegsumError)
            else explanation_view(own) | {"check": own.summary.check}
        )
        for id_, own in found
    ]
    name = "the ready one for each input" if model is None else Path(model).name
    write_page(out, "explain.html", overwrite=overwrite, title="Summaries and their evidence", model=name, items=items)


@singledispatch
def explanation_view(explanation: Explanation) -> dict[str, Any]:
    raise NotImplementedError(type(explanation))


@explanation_view.register
def _written_view(written: Written) -> dict[str, Any]:
    return {"parts": [_part_view(part, written.summary.check) for part in written.parts]}


def _part_view(evidence: PartEvidence, check: Check | None) -> dict[str, Any]:
    most = [max((fall for fall in sentence.falls if fall is not None), default=0.0) for sentence in evidence.sentences]
    turns = [
        {
            "speaker": turn.speaker,
            "text": turn.text,
            "falls": [_fall(sentence.falls[n], top) for sentence, top in zip(evidence.sentences, most, strict=True)],
        }
        for n, turn in enumerate(evidence.turns)
    ]
    sentences = [
        {
            "pieces": _pieces(s.text, (0, len(s.text)), [(span, 0) for span in s.unsupported]),
            "rests": top >= _LEAST_FALL,
            "verdict": check and _verdict(s.text, check),
        }
        for s, top in zip(evidence.sentences, most, strict=True)
    ]
    return {"turns": turns, "sentences": sentences}


def _fall(nats: float | None, most: float) -> dict[str, Any]:
    """None for a turn that was not tried."""
    shown = "" if nats is None else f"{nats:.1f}".replace("-0.0", "0.0")
    return {
        "nats": shown,
        "rests": (nats or 0) >= max(_LEAST_FALL, most / 3),
        "share": max(nats or 0, 0) / max(most, 3),
    }


def _verdict(sentence: str, check: Check) -> CheckedSentence | None:
    """The checker may have cut a very long sentence, or joined one that has no full stop to the next."""
    same = [own for own in check.sentences if own.text == sentence]
    overlapping = (own for own in check.sentences if own.text in sentence or sentence in own.text)
    return min(same or overlapping, key=lambda own: own.score, default=None)


@explanation_view.register
def _extract_view(extracted: Extracted) -> dict[str, Any]:
    scored, chosen = extracted.scored, extracted.chosen
    text, spans, annotation, transcript = scored.units.text, scored.units.spans, scored.annotation, scored.transcript
    starts, taken, best = [start for start, _ in spans], set(chosen), max(scored.scores, default=1.0) or 1.0
    mentions = defaultdict(list)
    for entity, chain in enumerate(annotation.entities):
        for start, end in chain:
            for unit in range(max(bisect(starts, start) - 1, 0), bisect(starts, end - 1)):
                mentions[unit].append(((start, end), entity))
    heads = annotation.heads if spans == annotation.edus else [None] * len(spans)
    turns = [transcript.turn_at(start) if transcript else None for start in starts]
    units = [
        {
            "score": scored.scores[n],
            "share": scored.scores[n] / best,
            "chosen": n in taken,
            "head": heads[n],
            "opens": n == 0 or scored.units.sentence[n] != scored.units.sentence[n - 1],
            "speaker": transcript.turns[turn].speaker
            if transcript and turn is not None and turns[n - 1 : n] != [turn]
            else "",
            "pieces": _pieces(text, spans[n], mentions[n]),
        }
        for n, turn in enumerate(turns)
    ]
    entities = [{"name": text[slice(*chain[0])], "mentions": len(chain)} for chain in annotation.entities]
    return {"summary": extracted.summary, "extract": {"units": units, "arcs": list(_arcs(heads)), "entities": entities}}


@explanation_view.register
def _minutes_view(minuted: Shown) -> dict[str, Any]:
    turns = minuted.transcript.turns if minuted.transcript else ()

    def said(item: Cited) -> list[dict[str, Any]]:
        """Each of its turns, with the words that count marked. An article has only those words."""
        if minuted.transcript is None:
            return [
                {"number": None, "turn": Turn("", ""), "pieces": [(minuted.text[a:b], [0])]} for a, b in item.evidence
            ]
        spoken, spans = minuted.transcript.spoken, minuted.transcript.spans
        marks = [(span, 0) for span in item.evidence]
        return [{"number": n + 1, "turn": turns[n], "pieces": _pieces(spoken, spans[n], marks)} for n in item.turns]

    listed = {item.text for own in (minuted.summary.sections or {}).values() for item in own}
    rest = [own for own in minuted.summary.statements or () if own.text not in listed]
    parts: dict[str, Sequence[Cited]] = {
        **(minuted.summary.sections or {}),
        "other notes" if listed else "evidence": rest,
    }
    sections = {name: [(item, said(item)) for item in own] for name, own in parts.items() if own}
    return {"summary": minuted.summary, "minutes": {"sections": sections, "turns": turns}}


def _pieces(text: str, span: Span, marks: Sequence[tuple[Span, int]]) -> list[tuple[str, list[int]]]:
    """The text of `span`, cut wherever a mark starts or ends, each piece with the marks that cover it."""
    cuts = sorted({*span, *(end for mark, _ in marks for end in mark if span[0] < end < span[1])})
    return [(text[a:b], [n for (start, end), n in marks if start <= a and b <= end]) for a, b in pairwise(cuts)]


def _arcs(heads: Sequence[int | None]) -> Iterator[dict[str, int]]:
    """Short arcs lie innermost, and each one further out than those that it passes."""
    arcs = [(*sorted((unit, head)), unit) for unit, head in enumerate(heads) if head is not None]
    levels = [0] * len(heads)
    for first, last, unit in sorted(arcs, key=lambda arc: arc[1] - arc[0]):
        level = min(max(levels[first:last]) + 1, _LEVELS)
        levels[first:last] = [level] * (last - first)
        yield {"first": first, "last": last, "unit": unit, "level": level}
