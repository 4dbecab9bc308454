"""Users' text stays text where it is shown."""

import sys

# All but the tab and the line feed. The last two end a line for many readers of JSON Lines.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(9), *range(11, 32), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def visible(text: str) -> str:
    """With control characters spelled out, as JSON spells them."""
    return text.translate(_ESCAPES)


def show(text: object = "") -> None:
    sys.stdout.write(f"{visible(str(text))}\n")


def tell(message: str) -> None:
    """On standard error."""
    sys.stderr.write(f"{visible(message)}\n")
    sys.stderr.flush()
