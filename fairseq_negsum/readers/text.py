"""A source's bytes to text, a piece at a time, with `\\n` as the only line ending."""

import codecs
import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.sources import Source, open_source

logger = logging.getLogger(__name__)

# With every encoding allowed, a short English text is often taken for a rare one.
_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250",
    "cp1251", "cp932", "cp949", "gb18030",
)  # fmt: skip
_BINARY_KINDS = {
    b"7z\xbc\xaf": "a 7z archive: give it the suffix .7z",
    b"PK\x03\x04": "a zip archive or an Office file: give it its suffix (.zip, .xlsx or .docx), or save it as text",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file: save it as .xlsx or .docx",
    b"%PDF-": "a PDF: save it as text",
    b"{\\rtf": "an RTF file: save it as text or .docx",
    b"PAR1\x15": "a Parquet file: give it the suffix .parquet",
}


def read_text(path: str) -> str:
    """The whole of a file, or of standard input for `-`."""
    with open_source(path) as source:
        return "".join(decode(source))


def split_lines(text: str) -> list[str]:
    """Lines as `wc -l` and editors count them: `str.splitlines` also breaks at U+2028 and form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def whole_record(pieces: Iterable[str], name: str) -> str:
    text = io.StringIO()
    for piece in pieces:
        text.write(piece)
        limits.check_record(text.tell(), name)
    return text.getvalue()


def lines_of(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Each with its line ending."""
    begun: list[str] = []
    size, number = 0, 1
    for piece in pieces:
        *ends, rest = piece.split("\n")
        for end in ends:
            yield "".join([*begun, end, "\n"])
            begun, size, number = [], 0, number + 1
        begun.append(rest)
        limits.check_record(size := size + len(rest), f"{name}, line {number}")
    if size:
        yield "".join(begun)


def decode(source: Source, encoding: str | None = None, *, translate: bool = True) -> Iterator[str]:
    """UTF-8, unless `encoding` is given, or the first character beyond ASCII shows that it is something else."""
    first = _joined(b"", source.chunks)
    for magic, kind in _BINARY_KINDS.items():
        if first.startswith(magic):
            raise NegsumError(f"{source.name}: this is {kind}")
    if b"\0" in first:
        encoding = encoding or _detected(first, source.name)
    elif encoding:
        with suppress(UnicodeError):  # One flag serves all of a command's files, and some, such as ours, are UTF-8.
            encoding = encoding if codecs.getincrementaldecoder("utf-8")().decode(first).isascii() else "utf-8"
    decoder, newlines = (
        codecs.getincrementaldecoder(encoding or "utf-8")(),
        io.IncrementalNewlineDecoder(None, translate),
    )
    offset, line = 0, 1
    for data, final in chain(((chunk, False) for chunk in chain([first], source.chunks)), [(b"", True)]):
        while True:
            try:
                text = decoder.decode(data, final)
                break
            except UnicodeError as error:
                seen, start = getattr(error, "object", data), getattr(error, "start", 0)
                if encoding or not seen[:start].isascii():
                    line += seen.count(b"\n", 0, start)
                    raise NegsumError(
                        f"{source.name}, line {line}: byte {offset + len(data) - len(seen) + start} is not valid "
                        f"{(encoding or 'utf-8').upper()}. Save it as UTF-8, or name its encoding with --encoding"
                    ) from error
                offset, data = offset + len(data) - len(seen), _joined(seen, source.chunks)
                encoding = _detected(data[max(start - 1000, 0) :], source.name)
                decoder = codecs.getincrementaldecoder(encoding)()
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise NegsumError(f"{source.name}, line {line}: there is a NUL byte, so this is not text")
        encoding = encoding or (None if text.isascii() else "utf-8")
        text = newlines.decode(text if offset else text.removeprefix("\ufeff"), final)
        offset, line = offset + len(data), line + text.count("\n")
        if text:
            yield text


def _joined(data: bytes, chunks: Iterator[bytes]) -> bytes:
    """Enough to judge by, from a pipe that gives a few bytes at a time."""
    while len(data) < 64 and not data.endswith(b"\n") and (chunk := next(chunks, None)) is not None:
        data += chunk
    return data


def _detected(sample: bytes, name: str) -> str:
    import chardet

    encoding = (
        chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS, no_match_encoding="utf-8")[
            "encoding"
        ]
        or "utf-8"
    )
    if not encoding.lower().startswith("utf"):
        logger.warning(
            "%s is not UTF-8, and is read as %s. If its accents come out wrong, give --encoding", name, encoding
        )
    return encoding
