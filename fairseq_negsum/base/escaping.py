"""Users' text stays text in a spreadsheet and in Markdown."""

import re

# With `;` or a tab as the separator, our quotes protect nothing, and a cell also starts after a line break.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|\")*[=+\-@＝＋－＠])|^(?=[\t\r])")
_MARKUP = re.compile(r"[\\`*_|<>\[\]&~$^@#]|(?<=\w):(?=\S)|(?<=www)\.|^[-+]")


def inert_cell(text: str) -> str:
    """No formula, also where its file is opened with another separator."""
    return _FORMULA.sub("'", text)


def inert_markdown(text: str) -> str:
    """Of one line."""
    return _MARKUP.sub(r"\\\g<0>", text)
