"""The prose of an HTML or Markdown file, as paragraphs with a blank line between them."""

import re
import warnings
from typing import Any

from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.readers.markup import html_lines, parsed
from fairseq_negsum.readers.page_structure import Page, Structure, is_one_a_line
from fairseq_negsum.readers.sources import reading
from fairseq_negsum.readers.styles import keep_shown
from fairseq_negsum.text.turns import FORWARDED, fold_spaces

_LEFT_OUT = (
    "//nav | //aside | //footer | //figcaption | //sup[@class='reference'] | //sup[a]"
    " | //ol[@class='references'] | //span[@class='mw-editsection'] | //a[@class='headerlink']"
)
_FRONT_MATTER = re.compile(r"\A(?:---\n(?:#[^\n]*\n)*[\w-]+:.*?\n---|\+\+\+\n.*?\n\+\+\+)[ \t]*\n", re.DOTALL)
_TEMPLATED_ADDRESS = re.compile(r"\]\(\{[{%][^()\n]{1,300}\)")  # Jekyll's or Hugo's. Its blanks would undo the link.
_USUAL_TAG = re.compile(
    r"<(?:p|div|img|br|a|span|table|details|h[1-6]|del|strike|sup|template)[\s/>]|<s>[^\s<][^<]*</s>"
)


def html_page(html: str, name: str, left_out: LeftOut) -> Page:
    """Its main text, by trafilatura. Telegram's export gives `Name: text` lines."""
    with warnings.catch_warnings(action="ignore"):  # Of its downloader, which is not used.
        import lxml.etree
        import trafilatura

    if not html_lines(html).strip():
        return Page("", {})
    with reading(name, "HTML"):
        page = parsed(_FRONT_MATTER.sub("", html))
        if keep_shown(page, left_out):  # trafilatura would fall back on the copy of the text that a script holds.
            lxml.etree.strip_elements(page, "script", with_tail=False)
        if lines := _telegram(page):
            return Page("\n".join(lines), {})
        for element in page.xpath(_LEFT_OUT):
            element.drop_tree()
        return Structure(page).of(trafilatura.extract(page, include_comments=False) or "")


def markdown_page(markdown: str, name: str, left_out: LeftOut) -> Page:
    """Without front matter and fenced code."""
    from lxml.html import tostring
    from markdown_it import MarkdownIt

    # Without a real tag in it, text such as <mask> is no HTML.
    parser = MarkdownIt("commonmark", {"html": _USUAL_TAG.search(markdown) is not None}).enable(
        ["table", "strikethrough"]
    )
    parser.add_render_rule("fence", lambda *_: "<pre></pre>")
    line_break = "<br>" if is_one_a_line(markdown) else " "
    parser.add_render_rule("softbreak", lambda *_: line_break)
    markdown = _TEMPLATED_ADDRESS.sub("](#)", _FRONT_MATTER.sub("", markdown))
    if not html_lines(html := parser.render(markdown)).strip():
        return Page("", {})
    with reading(name, "HTML"):
        keep_shown(page := parsed(html), left_out)
        return Structure(page).of(html_lines(tostring(page, encoding="unicode")))


def _telegram(page: Any) -> list[str]:
    speaker, author, lines = "", "", []
    for own in page.xpath("//div[@class='history']/div/div[@class='body']"):
        speaker = own.findtext("div[@class='from_name']", speaker).strip()
        author = own.findtext("div[@class='forwarded body']/div[@class='from_name']", author).strip()
        for said in own.xpath("(. | div[@class='forwarded body'])/div[@class='text']"):
            label = speaker if said.getparent() is own else FORWARDED.format(author, speaker)
            lines.append(fold_spaces(f"{label}: {' '.join(said.itertext())}"))
    return lines
