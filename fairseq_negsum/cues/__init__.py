"""Negative cues (section 2.2 of the dialogue paper): one small class for each strategy."""

from fairseq_negsum.cues.base import Cue, CueOptions
from fairseq_negsum.cues.noun_drop import NounDrop
from fairseq_negsum.cues.salient_drop import SalientUtteranceDrop
from fairseq_negsum.errors import NegsumError

__all__ = ["CUES", "Cue", "CueOptions", "build_cues", "parse_cue_names"]

CUES: dict[str, type[Cue]] = {cue.name: cue for cue in (NounDrop, SalientUtteranceDrop)}


def parse_cue_names(names: str) -> list[str]:
    """The value of `--cues`: comma-separated names, or `none`."""
    parsed = list(dict.fromkeys(name.strip() for name in names.split(",")))
    if parsed == ["none"]:
        return []
    for name in parsed:
        if name not in CUES:
            raise NegsumError(
                f"--cues {names}: {name!r} is not a cue. Give one or more of {', '.join(CUES)}, or 'none' alone"
            )
    return parsed


def build_cues(names: str, options: CueOptions) -> list[Cue]:
    return [CUES[name](options) for name in parse_cue_names(names)]
