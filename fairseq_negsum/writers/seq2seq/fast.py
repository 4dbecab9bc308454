"""An encoder-decoder under CTranslate2, in 8-bit integers. It needs neither torch nor transformers."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from fairseq_negsum.base.batching import by_length
from fairseq_negsum.base.devices import Hardware, needing_cublas
from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.pausing import pause
from fairseq_negsum.base.workers import available_cores
from fairseq_negsum.writers.seq2seq.model import TOKENS_AT_ONCE, Request, Seq2Seq
from fairseq_negsum.writers.seq2seq.settings import Settings

TOKENIZER_FILE = "tokenizer.json"
_NARROWEST, _LARGER = 128, 4  # A spare row pays only in a batch that is so many times larger than usual.
_BEAM_TOKENS = 128  # What a usual beam holds beside its source. It is most of a short source's memory.


class Fast(Seq2Seq):
    """Its vocabulary is the tokens' ids, written out.

    Padding changes the last bit of a sum, and rounding to 8 bits turns that into other words. So the width of a
    source's batch must follow from that source alone. With a `step`, `generate` fills sources up at their start to a
    multiple of it, which suits only relative positions. Without one, a spare row stretches each batch to a power of 2.
    """

    def __init__(self, folder: Path, settings: Settings, hardware: Hardware, step: int = 1) -> None:
        def started(device: str) -> Any:
            kind, _, index = device.partition(":")
            # CTranslate2 would stop at 4 threads. With 0 it follows OMP_NUM_THREADS.
            threads = hardware.threads or (0 if "OMP_NUM_THREADS" in os.environ else available_cores())
            translator = ctranslate2.Translator(str(folder), kind, device_index=int(index or 0), intra_threads=threads)
            if kind != "cpu":  # It computes nothing for a source of special tokens alone.
                word = min({0, 1, 2} - {settings.pad, settings.eos})
                with needing_cublas():
                    translator.translate_batch([[str(word)]], max_decoding_length=1)
            return translator

        try:
            super().__init__(Tokenizer.from_file(str(folder / TOKENIZER_FILE)), settings)
            self._translator = hardware.start(started, ctranslate2.get_cuda_device_count() > 0)
        except Exception as error:  # tokenizers raises the base class.
            device = hardware.device or "cpu"
            raise NegsumError(f"{folder}: CTranslate2 cannot run it on {device!r} ({first_line(error)})") from error
        self._step = step

    def generate(self, requests: Sequence[Request]) -> list[list[list[int]]]:
        results = list[list[list[int]]]([] for _ in requests)
        kinds = [(request.search, len(request.start)) for request in requests]
        filled = [[self.settings.pad] * (-len(request.source) % self._step) + request.source for request in requests]
        for numbers, sources in self._batches(filled, kinds, stretched=self._step == 1):
            search, starts = requests[numbers[0]].search, [_written(requests[number].start) for number in numbers]
            if self._step == 1 and (width := self._width(len(sources[0]))) > max(map(len, sources)):
                # It is a real source, since the search would run on and on for nonsense.
                sources.append(sources[0] + [str(self.settings.pad)] * (width - len(sources[0])))
                starts.append(starts[0])
            found = self._translator.translate_batch(
                sources,
                starts if starts[0] else None,
                beam_size=search.beam,
                num_hypotheses=search.beam,
                length_penalty=search.lenpen,
                no_repeat_ngram_size=search.no_repeat_ngram_size,
                min_decoding_length=search.min_len,
                max_decoding_length=search.max_len,
                repetition_penalty=self.settings.repetition_penalty,
                suppress_sequences=list(map(_written, self.settings.banned)) or None,
                max_input_length=0,
            )
            for number, result in zip(numbers, found[: len(numbers)], strict=True):
                results[number] = [list(map(int, hypothesis)) for hypothesis in result.hypotheses]
        return results

    def log_probabilities(self, sources: Sequence[list[int]], target: list[int]) -> Iterator[tuple[int, list[float]]]:
        for numbers, batch in self._batches(sources, [None] * len(sources)):
            scored = self._translator.score_batch(batch, [_written(target)] * len(batch), max_input_length=0)
            yield from (
                (number, result.log_probs[: len(target)]) for number, result in zip(numbers, scored, strict=True)
            )

    def first_logits(self, source: list[int], tokens: Sequence[int]) -> list[float]:
        (result,) = self._translator.translate_batch(
            [_written(source)], beam_size=1, max_decoding_length=1, max_input_length=0, return_logits_vocab=True
        )
        logits = result.logits[0][0].to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        return list(map(float, np.array(logits)[list(tokens)]))

    def _width(self, length: int) -> int:
        return max(length, min(max(1 << (length - 1).bit_length(), _NARROWEST), self.settings.source_positions))

    def _batches(
        self, sources: Sequence[list[int]], kinds: Sequence[Hashable], stretched: bool = False
    ) -> Iterator[tuple[list[int], list[list[str]]]]:
        alike, width = defaultdict(list), self._width if stretched else int
        tokens = TOKENS_AT_ONCE[self._translator.device] * (_LARGER if stretched else 1)
        for number, kind in enumerate(kinds):
            alike[kind].append(number)
        for numbers in alike.values():
            sizes = [width(len(sources[number])) + _BEAM_TOKENS for number in numbers]
            for places in by_length(sizes, tokens, padding=0):
                pause()
                batch = [numbers[place] for place in places]
                yield batch, [_written(sources[number]) for number in batch]


def _written(ids: Iterable[int]) -> list[str]:
    return list(map(str, ids))
