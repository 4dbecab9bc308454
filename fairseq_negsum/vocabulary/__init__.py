"""Text to a model's token ids and back. A vocabulary is a few named files, in a folder or a checkpoint."""

from collections.abc import Mapping

from fairseq_negsum.vocabulary.base import BOS, EOS, PAD, SPECIALS, UNK, Vocabulary
from fairseq_negsum.vocabulary.pretrained import PretrainedVocabulary
from fairseq_negsum.vocabulary.trained import SentencePieceVocabulary

__all__ = ["BOS", "EOS", "PAD", "SPECIALS", "UNK", "Vocabulary", "load_vocabulary"]


def load_vocabulary(files: Mapping[str, bytes]) -> Vocabulary:
    """The reverse of `Vocabulary.files`."""
    kind = SentencePieceVocabulary if SentencePieceVocabulary.FILE in files else PretrainedVocabulary
    return kind.from_files(files)
