"""Which annotators a command uses: the user's files first, then stanza if asked for, then the built-in ones."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.requirements import SPACY_MODEL, require_spacy_model
from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.discourse.formats.index import AnnotationIndex, Entry, given_layers, own_articles
from fairseq_negsum.discourse.stanza_annotator import StanzaAnnotator, require_stanza, working_gpus
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import try_records
from fairseq_negsum.text.records import Failure, Record

if TYPE_CHECKING:
    from fairseq_negsum.discourse.annotator import Annotator

BUNDLED_WEIGHTS = Path(__file__).parent / "builtin" / "annotators.safetensors"
_REVISION = 2  # Raise it with any change of code that changes annotations, so that stored ones are made anew.


@dataclass(frozen=True)
class Article:
    record: Record
    entries: tuple[Entry, ...] = ()
    """The user's annotations of it."""


@dataclass(frozen=True)
class Annotators:
    """Only the choice, so that it can be sent to worker processes. Each loads the models once."""

    weights: Path = BUNDLED_WEIGHTS
    stanza: bool = False

    def fingerprint(self) -> str:
        require_spacy_model()
        if self.stanza:
            require_stanza()
        try:
            weights = hashlib.sha256(self.weights.read_bytes()).hexdigest()[:16]
        except OSError as error:
            raise NegsumError(f"{self.weights}: {error.strerror}") from error
        stanza = f"|stanza:{version('stanza')}" if self.stanza else ""
        return f"revision:{_REVISION}|weights:{weights}|{SPACY_MODEL}:{version(SPACY_MODEL)}{stanza}"

    def workers(self, wanted: int) -> int:
        """stanza's models take a GPU each."""
        return min(wanted, working_gpus() or wanted) if self.stanza else wanted

    def annotate(self, article: Article) -> Annotation | str:
        """The annotation, or why this one article has none. A fault that would hit every article is raised."""
        builtin, stanza = _load(self)
        text = article.record.text
        try:
            given = given_layers(article.entries, text)
            if stanza is not None and text.strip():
                given = given.over(stanza(text))
            return builtin(text, given)
        except NegsumError as error:
            return str(error)
        except Exception as error:  # One odd article among 300,000 must not end the run.
            if isinstance(error, MemoryError) or re.search("out of memory|allocate memory|CUDA error", str(error)):
                raise NegsumError(
                    f"{article.record.place}: the annotators ran out of memory, or lost their GPU "
                    f"({first_line(error)[:100]}). Try fewer --workers, or a CPU with CUDA_VISIBLE_DEVICES="
                ) from error
            return f"an annotator failed ({type(error).__name__}: {first_line(error)})"

    def annotate_all(self, articles: Sequence[Article | Failure]) -> list[Annotation | str]:
        """For a corpus. Rounding depends on the number of threads, and what is stored must not.

        torch's setting is the whole process's, so summarizing, which a server does, never comes through here.
        """
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            return [str(item.error) if isinstance(item, Failure) else self.annotate(item) for item in articles]
        finally:
            torch.set_num_threads(threads)


@cache
def _load(choice: Annotators) -> "tuple[Annotator, StanzaAnnotator | None]":
    from fairseq_negsum.discourse.annotator import Annotator

    return Annotator(choice.weights), StanzaAnnotator() if choice.stanza else None


def bundled_annotator() -> "Annotator":
    return _load(Annotators())[0]


def read_articles(
    path: str, fields: Fields, index: AnnotationIndex, split: str | None = None
) -> Iterator[Article | Failure]:
    if (annotated := own_articles(path)) is not None:
        yield from (Article(record, (*index.find(record.id), entry)) for record, entry in annotated)
        return
    for record in try_records(path, fields, prefer="article", split=split):
        yield record if isinstance(record, Failure) else Article(record, index.find(record.id))
