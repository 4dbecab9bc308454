"""Keeps annotations apart from tokenization, a block of articles to a file.

A file is named by a hash of all that went into it. So an interrupted run, another encoder and the shards of
a job array all find what is done, and a changed article or annotator is never mistaken for the old one.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.discourse.pipeline import Annotators, Article

FORMAT_VERSION = 1
BLOCK = 50


@dataclass(frozen=True)
class AnnotationStore:
    folder: Path
    annotators: Annotators
    fingerprint: str

    def path(self, block: Sequence[Article]) -> Path:
        inputs = [(article.record.text, [entry.digest() for entry in article.entries]) for article in block]
        digest = hashlib.sha256(json.dumps([FORMAT_VERSION, self.fingerprint, inputs]).encode()).hexdigest()
        return self.folder / f"{digest[:32]}.json.gz"

    def annotations(self, block: Sequence[Article]) -> tuple[list[Annotation | str], bool]:
        """Each article's annotation or the reason why it has none, and whether they were in the store."""
        path = self.path(block)
        try:
            found = json.loads(gzip.decompress(path.read_bytes()))["annotations"]
        except (OSError, EOFError, zlib.error, ValueError):
            pass  # Missing, or damaged, as gzip's checksum shows.
        else:  # A failure is tried again, since its cause may have passed.
            pairs = zip(block, found, strict=True)
            return [self.annotators.annotate(a) if isinstance(own, str) else restore(own) for a, own in pairs], True
        annotations = self.annotators.annotate_all(block)
        stored = [item if isinstance(item, str) else vars(item) for item in annotations]
        content = {"format_version": FORMAT_VERSION, "annotators": self.fingerprint, "annotations": stored}
        with staged_file(path) as partial:
            partial.write_bytes(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0))
        return annotations, False

    def fill(self, block: Sequence[Article]) -> int:
        self.annotations(block)
        return len(block)


def restore(stored: dict[str, Any]) -> Annotation:
    pairs = {name: list(map(tuple, stored[name])) for name in ("sentences", "edus", "needs")}
    entities = [list(map(tuple, mentions)) for mentions in stored["entities"]]
    return Annotation(heads=stored["heads"], entities=entities, **pairs)
