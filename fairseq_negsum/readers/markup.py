"""The prose of an HTML, Markdown or Word file, as paragraphs with a blank line between them."""

import re
from collections.abc import Iterator
from typing import Any

from fairseq_negsum.readers.sources import Source, check_zip, reading
from fairseq_negsum.text.turns import fold_spaces

_NOT_PROSE = (
    "head", "script", "style", "noscript", "template", "nav", "aside", "footer", "button", "select", "svg", "iframe",
)  # fmt: skip
_BLOCKS = (
    "address", "article", "blockquote", "br", "caption", "dd", "div", "dt", "figcaption", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hr", "li", "p", "pre", "section", "tr",
)  # fmt: skip
_FRONT_MATTER = re.compile(r"\A---\n(?:#[^\n]*\n)*[\w-]+:.*?\n---\n", re.DOTALL)
_USUAL_TAG = re.compile(r"<(?:p|div|img|br|a|span|table|details|h[1-6])[\s/>]")
_PARAGRAPH = "\u2029"


def html_text(html: str, name: str) -> str:
    """That of the page's one `<article>` or its `<main>`, where that holds a third of the text."""
    import lxml.etree
    import lxml.html

    if not re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[!?][^>]*>?", "", html).strip():
        return ""
    with reading(name, "HTML"):
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
        page = lxml.html.document_fromstring(html.encode(), parser)
        if fatal := parser.error_log.filter_from_fatals():  # It gave up, and the rest would be lost.
            raise ValueError(f"line {fatal[0].line}: {fatal[0].message}")
    lxml.etree.strip_elements(page, *_NOT_PROSE, with_tail=False)
    for element in page.xpath("//body//*[@hidden]"):
        element.drop_tree()
    only = (found[0] for tag in ("article", "main") if len(found := page.findall(f".//{tag}")) == 1)
    body = next((element for element in only if 3 * _letters(element) >= _letters(page)), page)
    parts = []
    for event, element in lxml.etree.iterwalk(body, events=("start", "end")):
        parts.append(_PARAGRAPH if element.tag in _BLOCKS else " " if element.tag in ("td", "th") else "")
        if event == "start" or element is not body:
            parts.append((element.text if event == "start" else element.tail) or "")
    return "\n\n".join(filter(None, map(fold_spaces, "".join(parts).split(_PARAGRAPH))))


def _letters(element: Any) -> int:
    return sum(map(len, element.text_content().split()))


def markdown_text(markdown: str, name: str) -> str:
    """Without front matter and fenced code."""
    from markdown_it import MarkdownIt

    # Without a real tag in it, text such as <mask> is no HTML.
    parser = MarkdownIt("commonmark", {"html": _USUAL_TAG.search(markdown) is not None}).enable(
        ["table", "strikethrough"]
    )
    parser.add_render_rule("fence", lambda *_: "")
    is_one_a_line = _is_one_a_line(markdown)
    parser.add_render_rule("softbreak", lambda *_: "<br>" if is_one_a_line else " ")
    return html_text(parser.render(re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", "", _FRONT_MATTER.sub("", markdown))), name)


def _is_one_a_line(markdown: str) -> bool:
    """A chat's lines are turns, where an article's would be wrapped."""
    lines = [line for line in markdown.split("\n") if line.strip()]
    return 2 * sum(re.match(r"[^:]{1,40}:[*_]* ", line) is not None for line in lines) > len(lines)


def docx_text(source: Source) -> str:
    import docx

    file = source.seekable()
    with reading(source.name, "a Word file"):
        check_zip(file, source.name)
        body = docx.Document(file if source.path is None else str(file)).element.body  # type: ignore[arg-type]
        return "\n\n".join(filter(None, map(str.strip, _docx_paragraphs(body))))


def _docx_paragraphs(body: Any) -> Iterator[str]:
    """Those in tables too, and with tracked changes accepted."""
    for paragraph in body.xpath(".//w:p[not(ancestor::w:p)]"):
        runs = paragraph.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]")
        yield "".join(run.text for run in runs)
