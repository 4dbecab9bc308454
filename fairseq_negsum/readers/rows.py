"""Any path to rows. The suffix decides the format where it is a known one, else the content."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers import limits, mail, markup, pages, sheets, slack, tables, word
from fairseq_negsum.readers.chat_logs import log_turns
from fairseq_negsum.readers.json_rows import JSON_START, json_rows
from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.readers.media import media_text
from fairseq_negsum.readers.page_structure import Page
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.sources import Source, open_source
from fairseq_negsum.readers.text import decode, lines_of, whole_record
from fairseq_negsum.speech.settings import Speech

_REFUSED = (
    ".doc .rtf .odt .pages .epub .xls .ods .numbers .ppt .pptx .msg .xml .tex "
    ".ipynb .tar .tgz .bz2 .xz .zst .rar "
    ".arrow .pkl .pt .png .jpg .jpeg .gif"
)
_HIGHLIGHT = re.compile(r"^@highlight[ \t]*$", re.MULTILINE)
_HTML_START = re.compile(r"\s*<(!doctype html|html[\s>])", re.IGNORECASE)


def read_rows(
    path: str,
    expected: Sequence[str],
    split: str | None = None,
    encoding: str | None = None,
    left_out: LeftOut | None = None,
    speech: Speech | None = None,
) -> Iterator[Row]:
    """A folder gives the rows of its files, in the order of their names. A file that fails ends with a broken row.

    `expected` holds the field names by which a table's header is known.
    """
    left_out = left_out or LeftOut()
    if (from_slack := slack.export_rows(Path(path), left_out)) is not None:
        yield from from_slack
    elif path != "-" and Path(path).is_dir():
        for file in _entries(Path(path)):
            try:
                yield from read_rows(file, expected, split, encoding, left_out, speech)
            except NegsumError as error:
                yield _failed(file, error)
    else:
        try:
            with open_source(path, split) as source:
                format_, rows = _rows(source, path, expected, encoding, left_out, speech)
                yield from (row.but(format=row.format or format_, file=path) for row in rows)
        except NegsumError as error:
            yield _failed(path, error)


def _failed(file: str, error: NegsumError) -> Row:
    return Row(file, {"id": Path(file).stem}, problem=error, file=file, ends_file=True)


def _entries(folder: Path) -> Iterator[str]:
    try:
        names = sorted((entry.name for entry in folder.iterdir()), key=_natural)
    except OSError as error:
        raise NegsumError(f"{folder}: {error.strerror}") from error
    for name in names:
        path = folder / name
        is_second_half = path.suffix == ".target" and path.with_suffix(".source").is_file()
        if name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini", "__MACOSX") or is_second_half:
            continue
        if not (path.is_dir() and path.is_symlink()):
            yield str(path)


def _natural(name: str) -> str:
    """2.txt comes before 10.txt. Digits within a word, as in a hash, are not a number."""
    return (
        re.sub(r"(?<![0-9A-Za-z])\d+(?![0-9A-Za-z])|(?<=[g-zG-Z])\d+\b", lambda digits: digits[0].zfill(20), name)
        + name
    )


def _rows(
    source: Source, path: str, expected: Sequence[str], encoding: str | None, left_out: LeftOut, speech: Speech | None
) -> tuple[str, Iterable[Row]]:
    """With the format's name."""
    name, suffix, top = source.name, source.suffix, next(source.chunks, b"")
    source = replace(source, chunks=chain([top], source.chunks))
    if media := media_text(source, top, speech):
        return media[0], [_whole_file(source, media[1], is_converted=True)]
    if suffix in _REFUSED.split():
        raise NegsumError(
            f"{name}: {suffix[1:].upper()} files cannot be read. Save it as text, Markdown, HTML or .docx, "
            "or a corpus as JSON Lines, CSV, xlsx or Parquet"
        )
    if suffix in (".xlsx", ".xlsm"):
        return "xlsx", sheets.xlsx_rows(source, expected, left_out)
    if suffix == ".parquet":
        return "Parquet", tables.parquet_rows(source)
    if suffix == ".docx":
        return "Word", [_whole_file(source, word.docx_text(source, left_out), is_converted=True)]
    if suffix in (".eml", ".mbox"):
        return "e-mail", mail.mail_rows(b"".join(source.chunks), name, _stem(source), left_out)

    pieces, start = decode(source, encoding or markup.declared_encoding(top)), ""
    while len(start) < 4096 and "\n" not in start.lstrip().removeprefix("[").lstrip().removeprefix("{").lstrip():
        if (piece := next(pieces, None)) is None:
            break
        start += piece
    pieces = chain([start], pieces)
    if suffix == ".source":
        target = re.sub(r"\.source(\.gz)?$", r".target\1", path)
        return "a text a line", _line_pairs(lines_of(pieces, name), name, target, encoding)
    if suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match(start):
        return "JSON", json_rows(pieces, name, expected)
    if suffix in (".csv", ".tsv") or tables.is_header(start.lstrip().partition("\n")[0], expected):
        return "a table", tables.delimited_rows(
            lines_of(pieces, name), name, expected, "\t" if suffix == ".tsv" else ","
        )
    text = whole_record(pieces, name)
    if suffix in (".html", ".htm", ".xhtml") or _HTML_START.match(text):
        return "HTML", [_page(source, pages.html_page(text, name, left_out))]
    if suffix in (".md", ".markdown"):
        limits.check_text(len(text), name)
        text = markup.uncommented(text, left_out)
        is_log = log_turns(text, LeftOut()) is not None  # Markdown would join its lines.
        page = Page(left_out.unstruck(text, 2), {}) if is_log else pages.markdown_page(text, name, left_out)
        return "Markdown", [_page(source, page)]
    if suffix == ".story":
        article, *highlights = _HIGHLIGHT.split(text)
        summary = "\n".join(filter(None, (" ".join(highlight.split()) for highlight in highlights)))
        return "a story", [Row(name, {"id": _stem(source), "article": article.rstrip(), "highlights": summary})]
    if mail.START.match(text[:20_000].lstrip().encode()):
        return "e-mail", mail.mail_rows(text.lstrip().encode(), name, _stem(source), left_out)
    return "text", [_whole_file(source, text)]


def _whole_file(source: Source, text: str, is_converted: bool = False) -> Row:
    return Row(source.name, {"id": _stem(source) or None, "text": text}, is_bare=True, is_converted=is_converted)


def _page(source: Source, page: Page) -> Row:
    return _whole_file(source, page.text, is_converted=True).but(asides=page.asides)


def _stem(source: Source) -> str:
    return source.file_name.stem.encode(errors="replace").decode()  # A file's name need not be valid text.


def _line_pairs(sources: Iterator[str], name: str, target: str, encoding: str | None) -> Iterator[Row]:
    """fairseq's layout: one text a line, and where the `.target` file exists, its summary on the same line there."""
    if not Path(target).is_file():
        yield from (Row(f"{name}, line {n}", {"source": line.rstrip("\n")}) for n, line in enumerate(sources, 1))
        return
    with open_source(target) as second:
        pairs = zip_longest(sources, lines_of(decode(second, encoding), target))
        for number, (text, summary) in enumerate(pairs, 1):
            if text is not None and summary is not None:
                yield Row(f"{name}, line {number}", {"source": text.rstrip("\n"), "target": summary.rstrip("\n")})
            elif (text or summary).strip():
                counts = [number - 1, number + sum(1 for _ in pairs)][:: 1 if text is None else -1]
                raise NegsumError(f"{name} has {counts[0]:,} lines, but {target} has {counts[1]:,}")
