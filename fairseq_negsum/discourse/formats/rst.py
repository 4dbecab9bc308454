"""Discourse trees: rstWeb's `.rs3` and `.rs4`, the treebank's `.dis`, `.rsd` dependencies, and DPLP's output.

A span's head is the head of its leftmost nucleus. Satellites and later nuclei attach to it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Heads, Layers, require_no_cycle
from fairseq_negsum.discourse.formats.alignment import Tokenized, runs
from fairseq_negsum.discourse.formats.xml_file import read_xml
from fairseq_negsum.readers.text import read_text, split_lines

_DIS_NODE = re.compile(
    r"\(\s*(?P<role>Root|Nucleus|Satellite)\s*\((?:leaf|span)\s+(?P<first>\d+)(?:\s+(?P<last>\d+))?\s*\)"
    r"(?:\s*\(rel2par[^)]*\))?(?:\s*\(text\s+_!(?P<text>(?:(?!_!).)*)_!\s*\))?",
    re.DOTALL,
)
_BRACKET = re.compile(r"\s*\(\((\d+),\s*(\d+)\),\s*u?'(Nucleus|Satellite)',.*\)\s*")


def read_rs3(path: Path) -> Iterator[Tokenized]:
    root = read_xml(path)
    multinuclear = {rel.get("name") for rel in root.iter("rel") if rel.get("type") == "multinuc"}
    segments = list(root.iter("segment"))
    nodes = {node.get("id"): node for node in (*segments, *root.iter("group"))}
    number = {id_: n for n, id_ in enumerate(nodes)}
    parents: Heads = []
    is_nucleus = []
    for id_, node in nodes.items():
        parent, relation = node.get("parent"), node.get("relname")
        if parent and parent not in nodes:
            raise NegsumError(f"{path}: the parent {parent} of node {id_} does not exist")
        parents.append(number[parent] if parent else None)
        in_list = bool(parent) and nodes[parent].get("type") == "multinuc" and relation in multinuclear
        is_nucleus.append(relation == "span" or in_list)
    require_no_cycle(parents, str(path))

    # Each EDU, from left to right, climbs as long as it is the first to arrive through a nucleus.
    head_of = {edu: edu for edu in range(len(segments))}
    attached_to: Heads = []
    for edu in range(len(segments)):
        top = edu
        while (above := parents[top]) is not None and is_nucleus[top] and above not in head_of:
            head_of[top := above] = edu
        attached_to.append(parents[top])
    if any(node is not None and node not in head_of for node in attached_to):
        raise NegsumError(f"{path}: a group has a satellite, but no nucleus")
    heads = [None if node is None else head_of[node] for node in attached_to]
    yield _document(path, ["".join(segment.itertext()) for segment in segments], heads)


def read_dis(path: Path) -> Iterator[Tokenized]:
    nodes = list(_DIS_NODE.finditer(read_text(str(path))))
    texts = [node["text"].replace("<P>", " ") for node in nodes if node["text"] is not None]
    spans = [(int(node["first"]), int(node["last"] or node["first"]), node["role"]) for node in nodes]
    yield _document(path, texts, _heads_of_spans(spans, len(texts), path))


def read_rsd(path: Path) -> Iterator[Tokenized]:
    rows = list(_table(path, 7))
    number = {row[0]: n for n, row in enumerate(rows)}
    if unknown := [row for row in rows if row[6] != "0" and row[6] not in number]:
        raise NegsumError(f"{path}: the head {unknown[0][6]} of EDU {unknown[0][0]} does not exist")
    yield _document(path, [row[1] for row in rows], [number.get(row[6]) for row in rows])


def read_edus(path: Path) -> Iterator[Tokenized]:
    """One EDU a line, as segmenters write them. There is no tree."""
    yield _document(path, list(filter(str.strip, split_lines(read_text(str(path))))), None)


def read_dplp(path: Path) -> Iterator[Tokenized]:
    """`path` is the `.merge` file. Without a `.brackets` file beside it, there are EDUs but no tree."""
    rows = list(_table(path, 10))
    sentences, edus = (runs([len(list(run)) for _, run in groupby(row[c] for row in rows)]) for c in (0, -1))
    brackets, heads = path.with_suffix(".brackets"), None
    if brackets.is_file():
        spans = []
        for number, line in enumerate(split_lines(read_text(str(brackets))), 1):
            if match := _BRACKET.fullmatch(line):
                spans.append((int(match[1]), int(match[2]), match[3]))
            elif line.strip():
                raise NegsumError(f"{brackets}, line {number}: expected a line such as ((1, 2), 'Nucleus', 'span')")
        heads = _heads_of_spans(spans, len(edus), brackets)
    yield Tokenized(str(path), [row[2] for row in rows], Layers(sentences, edus, heads))


def _table(path: Path, columns: int) -> Iterator[list[str]]:
    for number, line in enumerate(split_lines(read_text(str(path))), 1):
        if line.strip() and not line.startswith("#"):
            if len(row := line.rstrip().split("\t")) < columns:
                raise NegsumError(f"{path}, line {number}: {len(row)} columns, where {columns} are needed")
            yield row


def _heads_of_spans(spans: Sequence[tuple[int, int, str]], count: int, path: Path) -> Heads:
    """Spans count EDUs from 1, with both ends included. The root's may be missing."""
    roles = {(1, count): "Root"} | {(first, last): role for first, last, role in spans}
    heads: Heads = [None] * count
    finished: list[tuple[int, int, str, int]] = []  # First, last, role and head of subtrees, from left to right.
    for first, last in sorted(roles, key=lambda span: (span[1], -span[0])):
        children: list[tuple[int, int, str, int]] = []
        while finished and finished[-1][0] >= first:
            children.insert(0, finished.pop())
        covered = sum(child[1] - child[0] + 1 for child in children) if first < last else 1
        if not 1 <= first <= last <= count or covered != last - first + 1:
            raise NegsumError(f"{path}: the span {first} to {last} does not fit a tree over {count} EDUs")
        head = next(
            (child[3] for child in children if child[2] == "Nucleus"), children[0][3] if children else first - 1
        )
        for child in children:
            if child[3] != head:
                heads[child[3]] = head
        finished.append((first, last, roles[first, last], head))
    return heads


def _document(path: Path, texts: Sequence[str], heads: Heads | None) -> Tokenized:
    edus = [text.split() or [""] for text in texts]
    if not edus:
        raise NegsumError(f"{path}: there is no EDU in it")
    tokens = [token for edu in edus for token in edu]
    return Tokenized(str(path), tokens, Layers(edus=runs(list(map(len, edus))), heads=heads))
