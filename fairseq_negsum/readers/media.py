"""Recordings and PDFs to text. They are known by their first bytes, whatever their names."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from fairseq_negsum.base.staging import writing
from fairseq_negsum.readers.sources import Source
from fairseq_negsum.speech.settings import Speech, is_recording
from fairseq_negsum.speech.transcription import transcribe
from fairseq_negsum.text.webvtt import webvtt

RECORDING = "a recording"


def media_text(source: Source, top: bytes, speech: Speech | None) -> tuple[str, str] | None:
    """With the format's name. A recording is read as the very captions that `negsum read --out` saves."""
    if is_recording(top, source.suffix):
        with _opened(source) as file:
            return RECORDING, webvtt(transcribe(file, source.name, speech or Speech()))
    if top.lstrip().startswith(b"%PDF-") or source.suffix == ".pdf":
        from fairseq_negsum.readers.pdf import pdf_text

        with _opened(source) as file:
            return "PDF", pdf_text(file, source.name)
    return None


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    """A pipe's bytes go to a file that has no name, and not into memory."""
    with source.path.open("rb") if source.path else tempfile.TemporaryFile() as file:
        with writing(f"a temporary copy of {source.name}"):
            for chunk in () if source.path else source.chunks:
                file.write(chunk)
            file.seek(0)
        yield file
