"""Reads GUM: for each document its `.conllu`, `.rsd` and `.ontogum.conll` files."""

from dataclasses import dataclass
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.analysis import Analysis, analyse
from fairseq_negsum.discourse.annotation import Heads, Layers
from fairseq_negsum.discourse.formats.alignment import Tokenized
from fairseq_negsum.discourse.formats.conll import entities_of_brackets, read_conllu
from fairseq_negsum.discourse.formats.rst import read_rsd
from fairseq_negsum.readers.text import read_text, split_lines
from fairseq_negsum.text.turns import Span


@dataclass(frozen=True)
class GoldDocument:
    genre: str
    text: str
    """The sentences joined by spaces."""
    tokens: Analysis
    edus: list[Span]
    heads: Heads
    entities: list[list[Span]]


def read_gum(folder: Path) -> list[GoldDocument]:
    paths = sorted(folder.glob("GUM_*.conllu"))
    if not paths:
        raise NegsumError(f"{folder}: there is no GUM_*.conllu file in it")
    return list(map(_read_document, paths))


def _read_document(path: Path) -> GoldDocument:
    text = next(read_conllu(path)).own_text()
    tree = next(read_rsd(path.with_suffix(".rsd"))).aligned(text)
    entities = _read_ontogum(path.with_suffix(".ontogum.conll")).aligned(text).entities or []
    tokens = analyse(text)
    assert tokens is not None and tree.edus is not None and tree.heads is not None
    chains = [mentions for mentions in entities if len(mentions) > 1]
    return GoldDocument(path.name.split("_")[1], text, tokens, tree.edus, tree.heads, chains)


def _read_ontogum(path: Path) -> Tokenized:
    lines = enumerate(split_lines(read_text(str(path))), 1)
    rows = [(number, row) for number, line in lines if len(row := line.split("\t")) == 3]
    entities = entities_of_brackets(((number, token, row[2]) for token, (number, row) in enumerate(rows)), path)
    return Tokenized(str(path), [row[1] for _, row in rows], Layers(entities=entities))
