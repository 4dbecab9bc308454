"""A file's bytes to text."""

import codecs
import sys
from pathlib import Path

from fairseq_negsum.errors import NegsumError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_KINDS = {
    b"7z\xbc\xaf": "a 7z archive: unpack it first",
    b"PK\x03\x04": "a zip archive or an Office file: unpack it, or save it as CSV or text",
    b"\x1f\x8b": "a gzip file: unpack it first",
    b"%PDF-": "a PDF: save it as text",
    b"PAR1": "a Parquet file: save it as JSON Lines or CSV",
}


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


def read_text(path: str) -> str:
    """The text of a file, or of standard input for `-`, with `\\n` as the only line ending."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise NegsumError(f"{path}: {error.strerror}") from error
    return _decode(data, display_name(path)).replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Lines as `wc -l` and editors count them: `str.splitlines` also breaks at U+2028 and form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def _decode(data: bytes, name: str) -> str:
    for start, kind in _BINARY_KINDS.items():
        if data.startswith(start):
            raise NegsumError(f"{name}: this is {kind}")
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if marked is None and b"\0" in data:
        raise NegsumError(f"{name}: byte {data.index(0)} is NUL, so this is not UTF-8 text. Save it as UTF-8")
    try:
        return data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        # With no valid multi-byte character at all, it is an older encoding rather than damaged UTF-8.
        if marked is None and data.decode("utf-8", "ignore").isascii():
            try:
                return data.decode("cp1252")
            except UnicodeDecodeError:
                pass
        line = data.count(b"\n", 0, error.start) + 1
        raise NegsumError(
            f"{name}, line {line}: byte {error.start} is not valid {error.encoding.upper()}. Save it as UTF-8"
        ) from error
