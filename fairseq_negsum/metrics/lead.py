"""The Lead-3 baseline."""

from fairseq_negsum.corpus.records import Record
from fairseq_negsum.corpus.turns import fold_spaces
from fairseq_negsum.metrics.sentences import real_sentences


def lead(record: Record, count: int = 3) -> str:
    """A dialogue's first turns, or an article's first sentences."""
    if record.kind == "dialogue":
        return " ".join(map(str, record.turns[:count]))
    return fold_spaces(" ".join([sentence for sentence in real_sentences(record.text) if sentence.strip()][:count]))
