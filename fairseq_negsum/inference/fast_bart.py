"""BART under CTranslate2, in 8-bit integers. It needs neither torch nor transformers."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.workers import available_cores
from fairseq_negsum.inference.bart_text import BartText, set_generation
from fairseq_negsum.inference.options import Options

FOLDER = "ctranslate2"
"""Within a model folder. Its vocabulary is the tokens' ids, written out."""
SETTINGS_FILE, TOKENIZER_FILE, SHORTLIST_FILE = "negsum.json", "tokenizer.json", "vmap.txt"
_TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 8192}


class FastBart(BartText):
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        import ctranslate2

        kind, _, index = (hardware.device or ("cuda" if ctranslate2.get_cuda_device_count() else "cpu")).partition(":")
        try:
            self._settings = json.loads((folder / SETTINGS_FILE).read_bytes())
            super().__init__(
                Tokenizer.from_file(str(folder / TOKENIZER_FILE)), SimpleNamespace(**self._settings["model"])
            )
            self._translator = ctranslate2.Translator(
                str(folder), kind, device_index=int(index or 0), intra_threads=hardware.threads or _default_threads()
            )
        except Exception as error:  # tokenizers raises the base class.
            raise NegsumError(f"{folder}: CTranslate2 cannot run it on {kind!r} ({first_line(error)})") from error
        self._has_shortlist = (folder / SHORTLIST_FILE).is_file()

    def generate(self, sources: Sequence[str], options: Options) -> list[str]:
        config: Any = SimpleNamespace(**self._settings["generation"])
        set_generation(config, options, self.room + 2)
        forced = [] if config.forced_bos_token_id is None else [str(config.forced_bos_token_id)]
        results = self._translator.translate_batch(
            [list(map(str, self._ids(source))) for source in sources],
            [forced] * len(sources) if forced else None,
            max_batch_size=_TOKENS_AT_ONCE[self._translator.device],
            batch_type="tokens",
            beam_size=config.num_beams or 1,
            length_penalty=1.0 if config.length_penalty is None else config.length_penalty,
            no_repeat_ngram_size=config.no_repeat_ngram_size or 0,
            # CTranslate2 counts neither the decoder's start token nor the end token.
            min_decoding_length=min(max(config.min_length - 1, 0), config.max_length - 2),
            max_decoding_length=config.max_length - 2,
            max_input_length=0,
            use_vmap=self._has_shortlist,
        )
        return [self._text(list(map(int, result.hypotheses[0]))) for result in results]


def _default_threads() -> int:
    """CTranslate2 would stop at 4. With 0 it follows OMP_NUM_THREADS."""
    return 0 if "OMP_NUM_THREADS" in os.environ else available_cores()
