"""A scripted meeting."""

import numpy as np

from fairseq_negsum.text.records import SECTIONS

_TALK = "".join(
    f"[10:{n:02}] Anna: Is the {thing} ready for trip {n}? {{vocalsound}}\n"
    f"Boris: I bought the rope and the {thing} on day {n}.\n"
    for n, thing in enumerate(["tent", "lamp", "kettle", "boat", "tent", "lamp"] * 4)
)
TEXT = (
    f"{_TALK}Anna: We decide on the tent.\nBoris: The stove is heavy.\nAnna: We won't bring the stove.\n"
    "[11:59] Boris: Um, I'll bring the map by Friday."
)
_MARKED = {"overview": ("bought",), "decisions": ("decide", "won't"), "actions": ("I'll",), "problems": ("heavy",)}
NOTES = {
    "Boris bought the rope.": "opinion",
    "They decided on the tent.": "decided",
    "They decided to bring the stove.": "decided",
    "They decided on a remote control.": "decided",
    "Boris will bring the map by Friday.": "task",
}


class Chooser:
    max_words = None

    def __init__(self, *_):
        pass

    def __call__(self, lines):
        return {
            name: np.array([0.9 if any(word in line.text for word in _MARKED[name]) else 0.01 for line in lines])
            for name in ("overview", *SECTIONS)
        }
