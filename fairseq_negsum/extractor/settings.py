"""The extractor's shape."""

from dataclasses import dataclass

from fairseq_negsum.base.errors import NegsumError

LAYERS = ("paper", "gatv2", "hgt")


@dataclass(frozen=True)
class ExtractorSettings:
    """The defaults are the paper's."""

    heads: int = 8
    head_size: int = 64
    iterations: int = 3
    """0 is the baseline with no graph."""
    span_hidden: int = 128
    dropout: float = 0.1
    discourse_edges: bool = True
    coreference_edges: bool = True
    sentence_edges: bool = True
    sentences_as_units: bool = False
    node_features: bool = False
    sections: bool = False
    """For meetings: each unit also has a logit for each of `SECTIONS`."""
    layer: str = "paper"

    def __post_init__(self) -> None:
        if min(self.heads, self.head_size, self.span_hidden) < 1 or self.iterations < 0 or not 0 <= self.dropout < 1:
            raise NegsumError(f"the extractor's sizes must be positive, and its dropout from 0 to under 1: {self}")
        if self.sections and self.sentences_as_units:
            raise NegsumError("--sections marks a meeting's lines, and so cannot go with --units sentences")
        if self.layer not in LAYERS:
            raise NegsumError(f"the graph's layer is one of {', '.join(LAYERS)}, not {self.layer!r}")
        if self.layer == "hgt" and self.iterations and not self.edge_kinds:
            raise NegsumError("--graph-layer hgt needs a kind of edge that reaches the units")

    @property
    def edge_kinds(self) -> list[tuple[str, str, str]]:
        """Those that can reach a prediction. Discourse edges run from dependent to head, and the others both ways."""
        if not self.iterations or (self.sentences_as_units and not self.sentence_edges):
            return []
        return [
            *[("edu", "depends", "edu")] * self.discourse_edges,
            *[("edu", "in", "sentence"), ("sentence", "in", "edu")] * self.sentence_edges,
            *[("edu", "mentions", "entity"), ("entity", "mentions", "edu")] * self.coreference_edges,
        ]

    @property
    def unit(self) -> str:
        return "sentence" if self.sentences_as_units else "edu"

    @property
    def node_kinds(self) -> list[str]:
        """Only those that can reach a prediction, so that all weights get a gradient."""
        wanted = {self.unit, *(source for source, _, _ in self.edge_kinds)}
        return [name for name in ("edu", "sentence", "entity") if name in wanted]
