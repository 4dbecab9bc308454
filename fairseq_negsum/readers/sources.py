"""Opens what a path names: a file, standard input, a gzip file, or a member of a 7z or zip archive."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.readers import limits

_CHUNK = 2**20
_ARCHIVES = (".7z", ".zip")
_TEXT_MEMBERS = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".vtt", ".srt", ".eml", ".mbox")
_SPLIT_NAMES = {"train": ("train",), "valid": ("val", "valid", "validation", "dev"), "test": ("test",)}


@dataclass(frozen=True)
class Source:
    name: str
    """For messages."""
    file_name: PurePosixPath
    """Without `.gz`, and empty for standard input."""
    chunks: Iterator[bytes]
    path: Path | None = None
    """Set where the bytes are simply this file's."""

    @property
    def suffix(self) -> str:
        return self.file_name.suffix.lower()

    def seekable(self) -> Path | io.BytesIO:
        return self.path or io.BytesIO(b"".join(self.chunks))


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_source(path: str, split: str | None = None) -> Iterator[Source]:
    """`corpus.7z/test.json` names a member. Without one, it is the only text file, or the one for `split`."""
    name, file = display_name(path), Path(path)
    archive = next((p for p in (file, *file.parents) if p.suffix.lower() in _ARCHIVES and p.is_file()), None)
    if archive is not None:
        member, data = _member(archive, file.relative_to(archive).as_posix(), split)
        pieces = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
        yield Source(f"{archive}/{member}", PurePosixPath(member), pieces)
        return
    with ExitStack() as stack:
        try:
            stream: Any = _standard_input() if path == "-" else stack.enter_context(file.open("rb"))
        except OSError as error:
            raise NegsumError(f"{path}: {error.strerror}") from error
        file_name, chunks = PurePosixPath("" if path == "-" else file.name), _chunks(stream, name)
        first = next(chunks, b"")
        if first.startswith(b"\x1f\x8b"):
            unpacked = file_name.with_suffix("") if file_name.suffix.lower() == ".gz" else file_name
            yield Source(name, unpacked, _gunzipped(chain([first], chunks), name))
        else:
            yield Source(name, file_name, chain([first], chunks), file if file.is_file() else None)


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Around a library's reader, which raises whatever a damaged file leads it to."""
    try:
        yield
    except NegsumError:
        raise
    except Exception as error:
        raise NegsumError(f"{name}: cannot be read as {kind} ({first_line(error)})") from error


def check_zip(file: Path | io.BytesIO, name: str) -> None:
    """For Office files, which are zip archives. Python never unpacks more than a member declares."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    limits.check_expansion(sum(m.compress_size for m in members), sum(m.file_size for m in members), name)


def _standard_input() -> Any:
    """Unbuffered, since a thread that still waits inside the buffer would abort Python's exit."""
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)


def _chunks(stream: Any, name: str) -> Iterator[bytes]:
    read = getattr(stream, "read1", stream.read)
    try:
        while chunk := read(_CHUNK):  # What a pipe holds now, without waiting for more.
            yield chunk
    except (OSError, EOFError, zlib.error) as error:
        raise NegsumError(f"{name}: damaged or cut short ({first_line(error)})") from error


class _Counted(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left, self.count = chunks, memoryview(b""), 0

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        self.count += size
        return size


def _gunzipped(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    packed, unpacked = _Counted(chunks), 0
    for chunk in _chunks(gzip.GzipFile(fileobj=packed), name):
        unpacked += len(chunk)
        limits.check_expansion(packed.count, unpacked, name)
        yield chunk


def _member(archive: Path, wanted: str, split: str | None) -> tuple[str, bytes]:
    """In memory, so no name in the archive ever becomes a path on disk."""
    name, size = str(archive), archive.stat().st_size
    if archive.suffix.lower() == ".zip":
        with reading(name, "a zip archive"), zipfile.ZipFile(archive) as zipped:
            member = _choose(name, zipped.namelist(), wanted, split)
            limits.check_expansion(size, zipped.getinfo(member).file_size, name)
            return member, zipped.read(member)
    import py7zr
    from py7zr.io import BytesIOFactory

    with reading(name, "a 7z archive"), py7zr.SevenZipFile(archive) as packed:
        member = _choose(name, packed.getnames(), wanted, split)
        total = sum(item.uncompressed for item in packed.list())  # Those before it are unpacked too.
        limits.check_expansion(size, total, name)
        factory = BytesIOFactory(total + 1)
        packed.extract(targets=[member], factory=factory)
        content = factory.get(member)
        content.seek(0)
        return member, content.read()


def _choose(archive: str, members: Sequence[str], wanted: str, split: str | None) -> str:
    if wanted in members:
        return wanted
    texts = [m for m in members if m.lower().endswith(_TEXT_MEMBERS) and not m.startswith("__MACOSX/")]
    if wanted == ".":
        for found in (texts, [m for m in texts if PurePosixPath(m).stem.lower() in _SPLIT_NAMES.get(split or "", ())]):
            if len(found) == 1:
                return found[0]
    if not texts:
        raise NegsumError(f"{archive}: there is no corpus or text file in this archive")
    problem = "it holds several files" if wanted == "." else f"there is no {wanted} in it"
    raise NegsumError(f"{archive}: {problem}. Name one of {', '.join(texts[:8])}, as in {archive}/{texts[-1]}")
