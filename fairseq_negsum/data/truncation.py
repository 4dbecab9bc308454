"""Which tokens of a sequence that is too long are kept."""


def kept_ends(limit: int, both_ends: bool) -> tuple[int, int]:
    """How many from its start and from its end. The last token, `</s>`, always stays."""
    tail = max(limit // 2, 1) if both_ends else 1
    return limit - tail, tail
