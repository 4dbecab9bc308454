"""Summarization on fairseq. The public interface is `register` and the `negsum` command."""

__version__ = "0.1.0"
__all__ = ["__version__", "register"]


def register() -> None:
    """Register the plugin's tasks and criterions with fairseq, as `--user-dir` does. Safe to repeat."""
    from fairseq_negsum.requirements import require_fairseq

    require_fairseq()
    import fairseq_negsum.tasks.edu_extraction
    import fairseq_negsum.tasks.negcue_summarization  # noqa: F401
