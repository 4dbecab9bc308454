"""What a browser shows of HTML, by its tags, its inline styles and the simple rules of its own style sheets."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fairseq_negsum.readers.left_out import HIDDEN, STRUCK, LeftOut

Style = dict[str, str]
MAY_MATTER = re.compile(r"<(?:del|s|strike|template|dialog|sup)[\s>]|style|hidden", re.IGNORECASE)
_OF_TAGS = {
    **dict.fromkeys(("del", "s", "strike"), "text-decoration:line-through"),
    "template": "display:none",
    "sup": "vertical-align:super",
}
_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:([^;!]*)(!\s*important)?")
_SELECTOR = re.compile(r"(?:[.#]?[\w-]++\s*+)+|(?:[.#]?[\w-]++(?:\s*>\s*)?)+")
_WIDE_SCREEN = re.compile(r"@layer.*|@media ?(?:(?:only )?(?:all|screen)(?: and )?)?(?:\(min-width:[^()]*\))?")
_PART = re.compile(r"[.#]?[\w-]+")
_ZERO = re.compile(r"[0.]+(?:[a-z]+|%)?")
_EXPONENT = re.compile(r"[-−+]?\d+(?:\.\d+)?")


class _Rule(NamedTuple):
    rank: tuple[int, ...]
    steps: list[set[str]]
    """The tag, id and classes of some ancestors, and last of the element."""
    are_children: bool
    declarations: str


class _State(NamedTuple):
    """What an element passes on. A child can undo the last two."""

    gone: str = ""
    is_invisible: bool = False
    is_tiny: bool = False


def raised(before: str, text: str) -> str:
    """A superscript as plain text, in which 10⁶ must not become 106."""
    return f"^{text}" if re.fullmatch(r"[\w)]", before[-1:]) and _EXPONENT.fullmatch(text.strip()) else text


def keep_shown(page: Any, left_out: LeftOut) -> bool:
    """Blanks the text of an lxml tree that is hidden or struck, and says whether there was any."""
    from lxml.etree import iterwalk

    rules: dict[str, list[_Rule]] = {}
    for rule in _rules(page):
        rules.setdefault(min(rule.steps[-1]), []).append(rule)
    states, path, last, dropped, is_raised = [_State()], list[set[str]](), "", False, False
    for event, element in iterwalk(page, ("start", "end")):
        if event == "start":
            classes = (f".{name}" for name in element.get("class", "").split())
            path.append({element.tag, f"#{element.get('id')}", *classes})
            style = _style(element, path, rules) if len(path) > 2 else {}  # A script reveals a page that is all hidden.
            states.append(_state(states[-1], style))
            is_raised |= style.get("vertical-align") == "super"
        else:
            del states[-1], path[-1]
            is_raised = False
        part, state = "text" if event == "start" else "tail", states[-1]
        if not (text := getattr(element, part)) or (part == "text" and element.tag in ("style", "script")):
            continue
        if any(state) and text.strip():
            left_out.words(state.gone or HIDDEN, text)
            setattr(element, part, None)
            dropped = True
            continue
        if is_raised and raised(last, text) != text:
            setattr(element, part, raised(last, text))
        last, is_raised = text, False
    return dropped


def _rules(page: Any) -> Iterator[_Rule]:
    """Those whose selectors have only tags, ids and classes."""
    sheets = (own.text or "" for own in page.iter("style") if own.get("media", "all") in ("all", "screen", ""))
    css = re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", "\n".join(sheets))
    heads, conditions = list[str](), 0
    for order, (text, brace) in enumerate(re.findall(r"([^{}]*)([{}]|\Z)", css)):
        if brace == "{":
            heads.append(text.rpartition(";")[2].strip())
            conditions += _is_condition(heads[-1])
        elif heads:
            conditions -= _is_condition(head := heads.pop())
            for selector in filter(_SELECTOR.fullmatch, map(str.strip, head.split(",") * (not conditions))):
                steps = [_PART.findall(step) for step in selector.replace(">", " ").split()]
                rank = (selector.count("#"), selector.count("."), sum(map(len, steps)), order)
                names = [{own if own[0] in ".#" else own.lower() for own in step} for step in steps]
                yield _Rule(rank, names, ">" in selector, text)


def _is_condition(head: str) -> bool:
    """One that a wide screen does not meet."""
    return head.startswith("@") and not _WIDE_SCREEN.fullmatch(head)


def _style(element: Any, path: list[set[str]], rules: Mapping[str, list[_Rule]]) -> Style:
    def applies(rule: _Rule) -> bool:
        above = iter(path[-len(rule.steps) :] if rule.are_children else path)
        return rule.steps[-1] <= path[-1] and all(any(step <= own for own in above) for step in rule.steps)

    found = sorted(
        filter(applies, (rule for name in path[-1] for rule in rules.get(name, ()))), key=lambda own: own.rank
    )
    is_shut = "hidden" in element.attrib or (element.tag == "dialog" and "open" not in element.attrib)
    own = [_OF_TAGS.get(element.tag, ""), *(rule.declarations for rule in found), element.get("style", "")]
    declarations = _DECLARATION.findall(";".join([*own, "display:none" * is_shut]).lower())
    return {name: value.strip() for name, value, _ in sorted(declarations, key=lambda own: bool(own[2]))}


def _state(above: _State, style: Style) -> _State:
    zero = {name for name, value in style.items() if _ZERO.fullmatch(value)}
    will_fade_in = any(name.startswith(("transition", "transform", "animation")) for name in style)
    is_hidden = (
        style.get("display") == "none"
        or ("opacity" in zero and not will_fade_in)
        or (style.get("overflow") == "hidden" and zero & {"height", "max-height", "width", "max-width"})
        or any(re.match(r"-\d{4}", style.get(name, "")) for name in ("left", "top", "text-indent"))
    )
    is_struck = "line-through" in style.get("text-decoration-line", style.get("text-decoration", ""))
    return _State(
        above.gone or (HIDDEN if is_hidden else STRUCK if is_struck else ""),
        style["visibility"] in ("hidden", "collapse") if "visibility" in style else above.is_invisible,
        "font-size" in zero if "font-size" in style else above.is_tiny and "font" not in style,
    )
