"""CoNLL-U, with entities in its `Entity=` field, and the bracket columns of the CoNLL-2012 kind."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Layers
from fairseq_negsum.discourse.formats.alignment import Tokenized, runs
from fairseq_negsum.readers.text import read_text, split_lines
from fairseq_negsum.text.turns import Span

_BRACKET = re.compile(r"(\()?([^()|]+)(\))?")
_COMMENT = re.compile(r"#\s*(newdoc(?: id)?|text)\s*(?:=\s*(.*))?")


@dataclass
class _Document:
    id: str = ""
    tokens: list[str] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    brackets: list[tuple[int, int, str]] = field(default_factory=list)


def read_conllu(path: Path) -> Iterator[Tokenized]:
    documents, in_sentence = [_Document()], False
    for number, line in enumerate(split_lines(read_text(str(path))), 1):
        document = documents[-1]
        if comment := _COMMENT.fullmatch(line.strip()):
            if comment[1] == "text":
                document.texts.append(comment[2] or "")
            else:
                documents.append(_Document(comment[2] or ""))
        if not line.strip() or line.startswith("#"):
            in_sentence = False
            continue
        if len(row := line.split("\t")) != 10:
            raise NegsumError(f"{path}, line {number}: {len(row)} columns, where CoNLL-U has 10")
        if not in_sentence:
            document.lengths.append(0)
            in_sentence = True
        if "-" not in row[0]:  # An empty node, such as 8.1, holds no text, but may hold a bracket.
            document.tokens.append(row[1] if row[0].isdecimal() else "")
            document.lengths[-1] += 1
            for item in row[9].strip().split("|"):
                if item.startswith("Entity="):
                    document.brackets.append((number, len(document.tokens) - 1, item.removeprefix("Entity=")))
    has_entities = any(document.brackets for document in documents)
    for document in documents:
        if document.tokens:
            entities = entities_of_brackets(document.brackets, path) if has_entities else None
            text = " ".join(document.texts) if len(document.texts) == len(document.lengths) else None
            layers = Layers(runs(document.lengths), entities=entities)
            yield Tokenized(str(path), document.tokens, layers, text, id=document.id)


def entities_of_brackets(brackets: Iterable[tuple[int, int, str]], path: Path) -> list[list[Span]]:
    """From each line's number, token, and marks such as `(4-person(7)` or `4)`."""
    opened: dict[str, list[tuple[int, int]]] = {}
    entities: dict[str, list[Span]] = {}
    for line, token, marks in brackets:
        for opens, label, closes in _BRACKET.findall(marks):
            entity = re.split(r"[-\[]", label)[0]
            if opens:
                opened.setdefault(entity, []).append((line, token))
            if closes:
                if not opened.get(entity):
                    raise NegsumError(f"{path}, line {line}: a mention of entity {entity} ends, but none has begun")
                entities.setdefault(entity, []).append((opened[entity].pop()[1], token + 1))
    for entity, left in opened.items():
        if left:
            raise NegsumError(f"{path}, line {left[0][0]}: a mention of entity {entity} begins, but never ends")
    return list(entities.values())
