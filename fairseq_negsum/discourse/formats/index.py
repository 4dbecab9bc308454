"""Finds the annotation files of an article by its id."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Layers
from fairseq_negsum.discourse.formats import conll, corenlp, json_layouts, rst
from fairseq_negsum.discourse.formats.alignment import Tokenized
from fairseq_negsum.readers.rows import read_rows
from fairseq_negsum.text.records import Record

Document = Tokenized | json_layouts.WithOffsets

# Where two files of one article hold the same layer, the one that stands first here counts.
_READERS: dict[str, Callable[[Path], Iterator[Document]]] = {
    ".jsonl": json_layouts.read_json,
    ".json": json_layouts.read_json,
    ".rs4": rst.read_rs3,
    ".rs3": rst.read_rs3,
    ".rsd": rst.read_rsd,
    ".dis": rst.read_dis,
    ".merge": rst.read_dplp,
    ".edus": rst.read_edus,
    ".conllu": conll.read_conllu,
    ".xml": corenlp.read_corenlp,
}
_COLLECTIONS = (".jsonl", ".json", ".conllu")
_OF_THE_TEXT = (".txt", ".story", ".doc", ".out", ".html", ".md")  # As in `id.story.xml`.


@dataclass(frozen=True)
class Entry:
    """One document of an annotation file. Small, so that worker processes can do the reading."""

    path: Path
    number: int = 0

    def document(self) -> Document:
        documents = _documents(self.path, self.path.stat().st_mtime_ns)
        if not documents:
            raise NegsumError(f"{self.path}: there is no document in it")
        return documents[self.number]

    def digest(self) -> str:
        return f"{_digest(self.path, self.path.stat().st_mtime_ns)}:{self.number}"


class AnnotationIndex:
    def __init__(self, paths: Sequence[Path]) -> None:
        """Each path is a file, or a folder of them. Earlier paths count first."""
        self.paths = paths
        self._entries: dict[str, list[Entry]] = {}
        for path in paths:
            for file in _annotation_files(path):
                self._add(file)

    def find(self, id_: str) -> tuple[Entry, ...]:
        return tuple(self._entries.get(_bare(id_), ()))

    def require_any(self, matched: int, example_id: str) -> None:
        if self.paths and not matched:
            raise NegsumError(
                f"--annotations {self.paths[0]}: no annotation has the id of any article. Articles have ids such as "
                f"{example_id!r}, and annotations such as {next(iter(self._entries), '')!r}"
            )

    def _add(self, file: Path) -> None:
        suffix = file.suffix.lower()
        ids = [document.id for document in _READERS[suffix](file)] if suffix in _COLLECTIONS else [""]
        seen: set[str] = set()
        for number, id_ in enumerate(ids):
            names = {_bare(id_ or file.stem), _bare(file.stem)} if len(ids) == 1 else {_bare(id_ or str(number))}
            if names & seen:
                raise NegsumError(f"{file}: the id {id_!r} stands twice")
            seen |= names
            for name in names:
                self._entries.setdefault(name, []).append(Entry(file, number))


def given_layers(entries: Sequence[Entry], article: str) -> Layers:
    return reduce(Layers.over, (entry.document().aligned(article) for entry in entries), Layers())


def own_articles(path: str) -> Iterator[tuple[Record, Entry]] | None:
    """The articles of a file that holds their annotations too, or None for any other input."""
    file = Path(path)
    suffix = file.suffix.lower()
    if suffix not in _READERS or not file.is_file():
        return None
    if _READERS[suffix] is json_layouts.read_json:
        row = next(read_rows(path, ["doc_id"]), None)
        if row is None or row.problem or not ("disco_span" in row.fields or {"text", "edus"} <= row.fields.keys()):
            return None
    documents = _documents(file, file.stat().st_mtime_ns)
    return (
        (
            Record(
                d.id or (_bare(file.stem) if len(documents) == 1 else str(n)),
                d.place,
                d.own_text(),
                d.summary or None,
                "article",
            ),
            Entry(file, n),
        )
        for n, d in enumerate(documents)
    )


def _annotation_files(path: Path) -> list[Path]:
    if not path.exists():
        raise NegsumError(f"--annotations {path}: there is no such file or folder")
    named = path.with_suffix(".merge") if path.suffix == ".brackets" else path
    found = [file for file in (path.rglob("[!.]*") if path.is_dir() else [named]) if file.suffix.lower() in _READERS]
    if not (found := list(filter(Path.is_file, found))):
        raise NegsumError(f"--annotations {path}: no file ends in {', '.join(_READERS)}")
    return sorted(found, key=lambda file: (list(_READERS).index(file.suffix.lower()), file))


def _bare(name: str) -> str:
    while name.endswith(_OF_THE_TEXT):
        name = name.rpartition(".")[0]
    return name


@lru_cache(maxsize=4)
def _documents(path: Path, modified: int) -> list[Document]:
    return list(_READERS[path.suffix.lower()](path))


@lru_cache(maxsize=64)
def _digest(path: Path, modified: int) -> str:
    digest = hashlib.sha256(path.suffix.lower().encode())
    for file in (path, path.with_suffix(".brackets")) if path.suffix == ".merge" else (path,):
        if file.is_file():
            with file.open("rb") as stream:
                while chunk := stream.read(2**20):
                    digest.update(chunk)
    return digest.hexdigest()
