"""A cue's negative of a chat."""

from fairseq_negsum.cues import CUES, CueOptions
from fairseq_negsum.cues.base import negatives
from fairseq_negsum.text.turns import Dialogue, parse_turns, source_text


def negative(cue, chat, summary="", **options):
    dialogue = Dialogue("0", parse_turns(chat.split("\n")), summary)
    (turns,) = negatives(CUES[cue](CueOptions(**options)), [dialogue])
    return None if turns is None else source_text(turns)
