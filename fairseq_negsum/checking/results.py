"""What checking gives. Light, so that a summary and the command line can use it."""

from dataclasses import dataclass

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.turns import Span

CHECK_MODELS = ("both", "writer", "chat", "chat-small")
THRESHOLD = 0.5


def check_model(name: str | None) -> str | None:
    if name not in (None, *CHECK_MODELS):
        raise NegsumError(f"{name!r} is not a model that checks. There are {', '.join(CHECK_MODELS)}")
    return name


@dataclass(frozen=True, kw_only=True)
class CheckedSentence:
    text: str
    score: float
    """The estimated probability that the source supports it."""
    supported: bool
    reason: str | None
    """The likeliest cause, if it is not supported."""
    evidence: tuple[Span, ...]
    """The turns or sentences of the source that bear on it: [start, end) in characters."""


@dataclass(frozen=True, kw_only=True)
class Check:
    score: float
    """That of its weakest sentence."""
    sentences: tuple[CheckedSentence, ...]

    @property
    def supported(self) -> bool:
        return self.score >= THRESHOLD
