"""Text to a model's token ids and back. A vocabulary is a few named files, in a folder or a checkpoint."""

from collections.abc import Mapping

from fairseq_negsum.text.vocabulary.base import SPECIALS, Vocabulary
from fairseq_negsum.text.vocabulary.pretrained import PretrainedVocabulary
from fairseq_negsum.text.vocabulary.prompted import PromptedVocabulary
from fairseq_negsum.text.vocabulary.trained import SentencePieceVocabulary

__all__ = ["SPECIALS", "Vocabulary", "load_vocabulary"]


def load_vocabulary(files: Mapping[str, bytes]) -> Vocabulary:
    """The reverse of `Vocabulary.files`."""
    kinds = (SentencePieceVocabulary, PromptedVocabulary)
    return next((kind for kind in kinds if kind.FILE in files), PretrainedVocabulary).from_files(files)
