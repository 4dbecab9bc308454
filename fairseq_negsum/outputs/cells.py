"""What a worksheet holds."""

import re

from fairseq_negsum.base.errors import NegsumError

LONGEST_CELL = 32_767  # In UTF-16's units.
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_CUT = " [cut]"
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def stored(text: str) -> str:
    """In the format's own spelling of what XML forbids, and of what looks like that spelling."""
    return _UNWRITABLE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text).encode(errors="replace").decode()


def clipped(text: str, most: int = LONGEST_CELL) -> str:
    units = text.encode("utf-16-le", "replace")
    return (
        text if len(units) <= 2 * most else units[: 2 * max(most - len(_CUT), 0)].decode("utf-16-le", "ignore") + _CUT
    )


def require_room(count: int, most: int, what: str) -> None:
    """`what` has `{}` where the count stands."""
    if count > most:
        raise NegsumError(f"--out: {what.format(f'{count:,}')}, and xlsx holds {most:,}. Use .csv")
