"""A model folder's README.md. It tells how the model was trained, and holds no path and no training text."""

from argparse import Namespace
from typing import Any

from fairseq_negsum import __version__
from fairseq_negsum.hub import public_name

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
_ABOUT = {
    "bart": (
        "A BART that summarizes dialogues of `Name: text` turns, joined by line breaks. It is a transformers folder "
        "too. It can state what the dialogue does not, and can repeat text that it was trained on."
    ),
    "extractor": (
        "A graph attention network that picks an English article's best clauses. It copies the article's own words, "
        "but a clause out of its context can still mislead."
    ),
}


def model_card(
    state: dict[str, Any], kind: str, encoder: str | None, averaged: int, decoding: dict[str, Any], notes: str
) -> str:
    facts: dict[str, Any] = {}
    if encoder is not None:
        facts["encoder"] = public_name(encoder)
    for section, names in _TRAINING.items():
        settings = (state.get("cfg") or {}).get(section) or {}
        settings = vars(settings) if isinstance(settings, Namespace) else settings
        facts |= {name: settings[name] for name in names if settings.get(name) is not None}
    facts["updates"] = (state.get("optimizer_history") or [{}])[-1].get("num_updates")
    if averaged > 1:
        facts["checkpoints averaged"] = averaged
    header = "library_name: transformers\n" if kind == "bart" else ""
    paragraphs = [
        f"---\n{header}pipeline_tag: summarization\n---",
        f"# A summarizer from fairseq_negsum {__version__}",
        _ABOUT[kind],
        "```sh\nnegsum summarize FILE --model THIS_FOLDER\n```",
        notes.strip(),
        f"Training: {_listed(facts)}.",
        f"Decoding: {_listed(decoding)}.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} `{value}`" for name, value in values.items())
