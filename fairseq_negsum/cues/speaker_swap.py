"""Speaker Swap."""

from collections.abc import Sequence

from fairseq_negsum.cues.base import Cue, Edit
from fairseq_negsum.cues.speakers import named_speakers, speakers
from fairseq_negsum.text.turns import Dialogue, Turn


class SpeakerSwap(Cue):
    """Gives each speaker's turns to another. A summary that names nobody would stay true, and so has no negative."""

    name = "speaker-swap"
    needs_summary = True

    def edit(self, dialogues: Sequence[Dialogue]) -> list[Edit]:
        return list(map(self._swap, dialogues))

    def _swap(self, dialogue: Dialogue) -> Edit:
        if not named_speakers(dialogue):
            return list(dialogue.turns)
        circle = speakers(dialogue)
        self.random(dialogue).shuffle(circle)
        other = dict(zip(circle, circle[1:] + circle[:1], strict=True))
        return [Turn(other.get(turn.speaker, ""), turn.text) for turn in dialogue.turns]
