"""What summarizing gives."""

from dataclasses import dataclass

from fairseq_negsum.corpus.records import Kind


@dataclass(frozen=True, kw_only=True)
class Summary:
    summary: str
    """On one line."""
    kind: Kind
    """What the input was taken for."""
    spans: tuple[tuple[int, int], ...] | None = None
    """For an extract, where its pieces stand in the input: [start, end) in characters."""

    def __str__(self) -> str:
        return self.summary
