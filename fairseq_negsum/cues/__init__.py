"""The first paper (its section 2.2): one small class for each kind of negative, and their losses."""

from fairseq_negsum.cues.base import Cue, CueOptions
from fairseq_negsum.cues.detail_swap import DetailSwap
from fairseq_negsum.cues.ending_drop import EndingDrop
from fairseq_negsum.cues.noun_drop import NounDrop
from fairseq_negsum.cues.registry import CUES, build_cues, import_cues, parse_cue_names, register_cue
from fairseq_negsum.cues.salient_drop import SalientUtteranceDrop
from fairseq_negsum.cues.salient_edu_drop import SalientEduDrop
from fairseq_negsum.cues.speaker_swap import SpeakerSwap

__all__ = ["CUES", "Cue", "CueOptions", "build_cues", "import_cues", "parse_cue_names", "register_cue"]

for _cue in (NounDrop, SalientUtteranceDrop, SalientEduDrop, SpeakerSwap, DetailSwap, EndingDrop):
    register_cue(_cue)
