"""What checking gives. Light, so that a summary can hold it."""

from dataclasses import dataclass

from fairseq_negsum.discourse.annotation import Span

CHECK_MODELS = ("chat", "chat-small")
THRESHOLD = 0.5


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
