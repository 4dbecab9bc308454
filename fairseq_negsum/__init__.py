"""Summarization on fairseq. The public interface is the `negsum` command and the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairseq_negsum.corpus.dialogues import Dialogue
    from fairseq_negsum.corpus.turns import Turn
    from fairseq_negsum.cues import Cue, register_cue
    from fairseq_negsum.errors import NegsumError
    from fairseq_negsum.inference.summarizer import Summarizer
    from fairseq_negsum.inference.summary import Summary
    from fairseq_negsum.metrics.comparison import Comparison, compare
    from fairseq_negsum.metrics.results import Score, Scores
    from fairseq_negsum.metrics.scoring import score

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Cue",
    "Dialogue",
    "NegsumError",
    "Score",
    "Scores",
    "Summarizer",
    "Summary",
    "Turn",
    "__version__",
    "compare",
    "register",
    "register_cue",
    "score",
]

_MODULES = {
    "Comparison": "metrics.comparison",
    "Cue": "cues",
    "Dialogue": "corpus.dialogues",
    "NegsumError": "errors",
    "Score": "metrics.results",
    "Scores": "metrics.results",
    "Summarizer": "inference.summarizer",
    "Summary": "inference.summary",
    "Turn": "corpus.turns",
    "compare": "metrics.comparison",
    "register_cue": "cues",
    "score": "metrics.scoring",
}


def __getattr__(name: str) -> object:
    """Each name is imported when it is first used, which keeps `import fairseq_negsum` light."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def register() -> None:
    """Register the plugin's tasks, criterions and architecture with fairseq, as `--user-dir` does. Safe to repeat."""
    from fairseq_negsum.requirements import require_fairseq

    require_fairseq()
    import fairseq_negsum.tasks.edu_extraction
    import fairseq_negsum.tasks.negcue_summarization  # noqa: F401
