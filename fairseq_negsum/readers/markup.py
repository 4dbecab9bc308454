"""The text of a piece of HTML or Markdown, such as a message."""

import codecs
import re
from contextlib import suppress
from html import unescape
from typing import Any

from fairseq_negsum.readers.left_out import COMMENT, STRUCK, LeftOut
from fairseq_negsum.readers.row import named
from fairseq_negsum.readers.sources import reading
from fairseq_negsum.readers.styles import MAY_MATTER, keep_shown

_BREAK = re.compile(r"<(?:br|/?(?:p|div|li|tr|h[1-6]|blockquote))\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(
    r"<(style|script|head)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[/!]?[a-z][^<>]*>", re.IGNORECASE | re.DOTALL
)
_MESSAGE_TAG = re.compile(r"<br\s?/?>|</(?:p|div|a|span|li)>")
_NODES = {
    "paragraph": "{}\n",
    "heading": "{}\n",
    "hardBreak": "\n",
    "codeBlock": "```\n{}\n```\n",
    "blockquote": "> {}",
}
_CHARSET = re.compile(rb"<meta[^<>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
WIDER = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->|(?<!\S)%%(?=\s?\w)[^%]*%%(?!\S)")  # Or Obsidian's.


def declared_encoding(start: bytes) -> str | None:
    """A page's. As browsers do, it takes an encoding for the wider one that pages really use."""
    with suppress(LookupError):
        if found := _CHARSET.search(start[:4096]):
            name = codecs.lookup(found[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else WIDER.get(name, name)
    return None


def shown_html(html: str, name: str, left_out: LeftOut) -> str:
    """A piece of HTML without what is hidden or struck."""
    from lxml.html import tostring

    if not (MAY_MATTER.search(html) and html_lines(html).strip()):
        return html
    with reading(name, "HTML"):
        keep_shown(page := parsed(html), left_out)
        return str(tostring(page, encoding="unicode"))


def parsed(html: str) -> Any:
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # It would put what follows these beside the body, or drop it.
    page = lxml.html.document_fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", html).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():  # It gave up, and the rest would be lost.
        raise ValueError(f"line {fatal[0].line}: {fatal[0].message}")
    return page


def html_lines(html: str) -> str:
    """All of its text, hidden or not."""
    return unescape(
        _TAG.sub("", _BREAK.sub("\n", re.sub(r"\s+", " ", html).replace("</td>", " ").replace("</th>", " ")))
    )


def quoted_lines(html: str) -> str:
    """With `> ` before each line of a quotation."""
    lines, depth = list[str](), 0
    for piece in re.split(r"(?i)(?=</?blockquote\b)", html):
        depth = max(depth + (piece[:11].lower() == "<blockquote") - (piece[:12].lower() == "</blockquote"), 0)
        lines += ["> " * min(depth, 200) + line for line in html_lines(piece).replace("\xa0", " ").split("\n")]
    return "\n".join(lines)


def message_text(body: Any, name: str, left_out: LeftOut) -> str:
    """Of a helpdesk's message: plain, Markdown, HTML, or a node of Atlassian's document format."""
    if isinstance(body, str):
        is_html = _MESSAGE_TAG.search(body) and (body.lstrip()[0] + body.rstrip()[-1] == "<>" or "\n" not in body)
        text = quoted_lines(shown_html(body, name, left_out)) if is_html else uncommented(body, left_out)
        return re.sub(r"(?m)^[> ]+$", "", text) if is_html else text
    node, attributes = named(body), named(named(body).get("attrs"))
    text = str(node.get("text") or node.get("display_value") or attributes.get("text") or attributes.get("url") or "")
    if "'strike'" in str(node.get("marks")):
        left_out.words(STRUCK, text)
        return ""
    text += (
        "".join(message_text(own, name, left_out) for own in node["content"])
        if isinstance(node.get("content"), list)
        else ""
    )
    return _NODES.get(str(node.get("type")), "{}").format(text)


def uncommented(markdown: str, left_out: LeftOut) -> str:
    markdown, count = _COMMENT.subn("", markdown)
    left_out.add(COMMENT, count)
    return markdown
