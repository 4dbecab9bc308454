"""A model folder's README.md. It tells how the model was trained, and holds no path and no training text."""

from argparse import Namespace
from dataclasses import dataclass, field
from typing import Any

from fairseq_negsum.base.version import __version__

_TRAINING = {
    "task": ("cues", "sample_cues"),
    "criterion": (
        "unlikelihood_level",
        "unlikelihood_scope",
        "unlikelihood_weight",
        "ranking_weight",
        "ranking_margin",
        "label_smoothing",
    ),
    "optimization": ("lr", "update_freq"),
    "dataset": ("max_tokens", "batch_size"),
    "common": ("seed",),
}


@dataclass(frozen=True)
class Card:
    kind: str
    about: str
    decoding: dict[str, Any]
    header: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)
    """What the folder's manifest is to say beside the kind."""

    def text(self, state: dict[str, Any], averaged: int, notes: str) -> str:
        facts = dict(self.facts)
        for section, names in _TRAINING.items():
            settings = (state.get("cfg") or {}).get(section) or {}
            settings = vars(settings) if isinstance(settings, Namespace) else settings
            facts |= {name: settings[name] for name in names if settings.get(name) is not None}
        facts["updates"] = (state.get("optimizer_history") or [{}])[-1].get("num_updates")
        if averaged > 1:
            facts["checkpoints averaged"] = averaged
        paragraphs = [
            f"---\n{self.header}pipeline_tag: summarization\n---",
            f"# A summarizer from fairseq_negsum {__version__}",
            self.about,
            "```sh\nnegsum summarize FILE --model THIS_FOLDER\n```",
            notes.strip(),
            f"Training: {_listed(facts)}.",
            f"Decoding: {_listed(self.decoding)}." if self.decoding else "",
        ]
        return "\n\n".join(filter(None, paragraphs)) + "\n"


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} `{value}`" for name, value in values.items())
