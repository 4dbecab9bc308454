"""Sentences and coreference from stanza, which is slower and stronger than the built-in annotators."""

from typing import Any

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.requirements import is_installed
from fairseq_negsum.base.workers import worker_number
from fairseq_negsum.discourse.annotation import Layers
from fairseq_negsum.text.plain_text import PlainText, plain_text
from fairseq_negsum.text.turns import Span


def require_stanza() -> None:
    if not (is_installed("stanza") and is_installed("peft")):
        raise NegsumError("--stanza needs an extra: in the project's folder, run `pip install '.[stanza]'`")


def working_gpus() -> int:
    import torch

    return torch.cuda.device_count() if Hardware().for_torch().type == "cuda" else 0


class StanzaAnnotator:
    def __init__(self, pipeline: Any = None) -> None:
        self._pipeline = pipeline or _load_pipeline()

    def __call__(self, text: str) -> Layers:
        import torch

        plain = plain_text(text)
        characters = list(plain.text)
        for offset in plain.breaks.tolist():
            characters[offset - 1] = "\n"
        # stanza ends a sentence at a blank line, which takes one more character than we have for each break.
        with torch.no_grad():
            document = self._pipeline("".join(characters).replace("\n", "\n\n"))
        offsets = [offset for offset, character in enumerate(characters) for _ in range(1 + (character == "\n"))]
        return _layers(document, plain, offsets)


def _load_pipeline() -> Any:
    require_stanza()
    import stanza

    gpus = working_gpus()
    try:
        return stanza.Pipeline(
            "en",
            processors="tokenize,coref",
            coref_use_zeros=False,
            download_method=stanza.DownloadMethod.REUSE_RESOURCES,
            device=f"cuda:{worker_number() % gpus}" if gpus else "cpu",
            logging_level="WARNING",
        )
    except Exception as error:  # Its errors come from HTTP, JSON, torch and transformers.
        raise NegsumError(f"stanza's English models could not be loaded ({first_line(error)})") from error


def _layers(document: Any, plain: PlainText, offsets: list[int]) -> Layers:
    def span(words: Any) -> Span:
        # A word of a token such as "don't" has offsets of its own only where it is spelled as in the text.
        first, last = (word if word.start_char is not None else word.parent for word in (words[0], words[-1]))
        return int(plain.starts[offsets[first.start_char]]), int(plain.ends[offsets[last.end_char - 1]])

    entities = [
        [
            span(document.sentences[mention.sentence].words[mention.start_word : mention.end_word])
            for mention in chain.mentions
            if isinstance(mention.start_word, int)  # Else a dropped pronoun, which has no text.
        ]
        for chain in document.coref
    ]
    return Layers([span(sentence.words) for sentence in document.sentences], entities=entities)
