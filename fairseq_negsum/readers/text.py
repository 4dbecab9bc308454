"""A source's bytes to text, a piece at a time, with `\\n` as the only line ending."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.sources import Source, open_source

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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


def decode(source: Source) -> Iterator[str]:
    first = b""
    while len(first) < 8 and b"\n" not in first and (chunk := next(source.chunks, None)) is not None:
        first += chunk
    encoding = _encoding(first, source.name)
    decoder, newlines = codecs.getincrementaldecoder(encoding)(), io.IncrementalNewlineDecoder(None, translate=True)
    offset, line, only_ascii = 0, 1, encoding == "utf-8"
    for data, final in chain(((c, False) for c in chain([first], source.chunks)), [(b"", True)]):
        waiting = decoder.getstate()[0]
        try:
            text = decoder.decode(data, final)
        except UnicodeDecodeError as error:
            if not (only_ascii and _is_windows_1252(waiting + data)):
                line += error.object.count(b"\n", 0, error.start)
                raise NegsumError(
                    f"{source.name}, line {line}: byte {offset + len(data) - len(error.object) + error.start} is not "
                    f"valid {encoding.removesuffix('-sig').upper()}. Save it as UTF-8"
                ) from error
            encoding, decoder = "windows-1252", codecs.getincrementaldecoder("cp1252")()
            text = decoder.decode(waiting + data, final)
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise NegsumError(f"{source.name}, line {line}: there is a NUL byte, so this is not text")
        only_ascii = only_ascii and text.isascii()
        text = newlines.decode(text, final)
        offset, line = offset + len(data), line + text.count("\n")
        if text:
            yield text


def _encoding(start: bytes, name: str) -> str:
    for magic, kind in _BINARY_KINDS.items():
        if start.startswith(magic):
            raise NegsumError(f"{name}: this is {kind}")
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:200:2], start[1:200:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if 2 * high.count(0) > len(high) and 4 * low.count(0) < len(low):
            return encoding
    return "utf-8"


def _is_windows_1252(data: bytes) -> bool:
    """Not damaged UTF-8, whose high bytes are mostly valid, nor another script, which is mostly high bytes."""
    valid = data.decode("utf-8", "ignore")
    invalid, multibyte = len(data) - len(valid.encode()), len(valid) - len(valid.encode("ascii", "ignore"))
    undefined = any(byte in data for byte in b"\x81\x8d\x8f\x90\x9d")
    return not undefined and multibyte < invalid <= 4 + len(data) // 3
