"""Extracts from given scores, with no model."""

from fairseq_negsum.extractor.selection import Selection, select
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.text.plain_text import sentence_spans


def units(text, needs=(), is_speech=False):
    """A bar parts a sentence's EDUs."""
    spans, numbers = [], []
    for number, (start, end) in enumerate(sentence_spans(plain := text.replace("|", " "))):
        for piece in text[start:end].split("|"):
            spans.append((start, start + len(piece)))
            numbers.append(number)
            start += len(piece) + 1
    return Units(plain, spans, numbers, needs, 5, is_speech)


def extract(own, scores, words=100):
    return own.extract(select(own, scores, Selection(max_words=words, grammatical=True)), whole=True)
