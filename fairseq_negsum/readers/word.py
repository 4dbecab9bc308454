"""The text that Word shows, with tracked changes accepted, as paragraphs with a blank line between them."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from fairseq_negsum.readers.left_out import COMMENT, HIDDEN, STRUCK, LeftOut
from fairseq_negsum.readers.sources import Source, check_zip, reading
from fairseq_negsum.readers.styles import raised

Format = dict[str, str]
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RAISED = "superscript"


def docx_text(source: Source, left_out: LeftOut) -> str:
    import docx

    file = source.seekable()
    with reading(source.name, "a Word file"):
        check_zip(file, source.name)
        document = docx.Document(file if source.path is None else str(file))  # type: ignore[arg-type]
        left_out.add(COMMENT, len(document.element.xpath("//w:commentReference")))
        paragraphs = _paragraphs(document.element.body, _styles(document.styles.element), left_out)
        return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def _paragraphs(body: Any, styled: Callable[[str], Format], left_out: LeftOut) -> Iterator[str]:
    """Those in tables too."""
    for paragraph in body.xpath(".//w:p[not(ancestor::w:p)]"):
        runs = paragraph.xpath(".//w:r[not(ancestor::w:moveFrom or ancestor::w:txbxContent)]")
        inherited, parts = styled(paragraph.style or ""), [""]
        looks = ((_look(run, inherited | (styled(run.style) if run.style else {})), run) for run in runs)
        for look, group in groupby(looks, lambda pair: pair[0]):
            text = "".join(run.text + run.findtext(f"{_W}delText", "") for _, run in group)
            if look in (HIDDEN, STRUCK):
                left_out.words(look, text)
            elif text:
                parts.append(raised(parts[-1], text) if look else text)
        yield "".join(parts)


def _look(run: Any, inherited: Format) -> str:
    own = inherited | _format(run)
    on = {name for name, value in own.items() if value not in ("0", "false", "off")}
    is_deleted = any(above.tag == f"{_W}del" or _is_deleted_row(above) for above in run.iterancestors())
    if "vanish" in on:
        return HIDDEN
    return STRUCK if is_deleted or on & {"strike", "dstrike"} else _RAISED * (own.get("vertAlign") == _RAISED)


def _is_deleted_row(element: Any) -> bool:
    return element.tag == f"{_W}tr" and element.find(f"{_W}trPr/{_W}del") is not None


def _format(element: Any) -> Format:
    return {own.tag.removeprefix(_W): own.get(f"{_W}val", "1") for own in element.iterfind(f"{_W}rPr/*")}


def _styles(styles: Any) -> Callable[[str], Format]:
    """A style's format by its id, with what it is based on. That of "" is the default paragraph's."""
    by_id = {own.styleId: own for own in styles.style_lst}
    by_id[""] = next(iter(styles.xpath("w:style[@w:type='paragraph' and @w:default='1']")), None)

    @cache
    def styled(id_: str) -> Format:
        found, seen = Format(), set()
        while (style := by_id.get(id_)) is not None and id_ not in seen:
            seen.add(id_)
            found, id_ = _format(style) | found, style.basedOn_val or id_
        return found

    return styled
