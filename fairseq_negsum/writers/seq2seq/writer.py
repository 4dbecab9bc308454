"""An encoder-decoder as a writer."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq.model import Request, Seq2Seq
from fairseq_negsum.writers.writer import Prompt, Reply


class EncoderDecoder:
    follows_instructions = False
    options: tuple[str, ...] = ("beam", "lenpen", "min_len", "min_len_factor", "max_len", "no_repeat_ngram_size")

    def __init__(self, name: str, model: Seq2Seq) -> None:
        self.name, self.model, self.defaults = name, model, model.settings.options

    def can_spell(self, character: str) -> bool:
        return self.model.can_spell(character)

    def size(self, text: str) -> int:
        return len(self.model.encode(text))

    def room(self, prompt: Prompt) -> int:
        return self.model.room(prompt.template)

    def write(self, prompts: Sequence[Prompt], options: Options) -> Iterator[list[Reply]]:
        model, requests = self.model, []
        for prompt in prompts:
            source = model.source(prompt.template, prompt.source)
            search = model.settings.search(options, len(source))
            start = (*model.settings.forced, *model.encode(prompt.start))[: search.max_len - 1]
            requests.append(Request(source, search, start))
        for request, beam in zip(requests, model.generate(requests), strict=True):
            is_padded = model.settings.expects_more(options, len(request.source))
            yield [Reply(model.decode(ids), len(ids) >= request.search.max_len, is_padded) for ids in beam]

    def weigh(self, prompts: Sequence[Prompt], words: Sequence[str]) -> Iterator[list[float]]:
        tokens = [self.model.encode(word)[0] for word in words]
        return (
            self.model.first_logits(self.model.source(own.template + own.subject.replace(TEXT, ""), own.source), tokens)
            for own in prompts
        )

    def scores(self, prompts: Sequence[Prompt], sentences: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
        model, forced = self.model, self.model.settings.forced
        ids, token_ends = (own[: model.settings.target_positions - 2] for own in model.tokens(" ".join(sentences)))
        ends = list(accumulate(len(sentence) + 1 for sentence in sentences))
        sentence_of = np.array([bisect_left(ends, end) for end in token_ends], int)
        sources = [model.source(prompt.template, prompt.source) for prompt in prompts]
        for number, log_probs in model.log_probabilities(sources, [*forced, *ids]):
            yield number, np.bincount(sentence_of, log_probs[len(forced) :], len(sentences)).tolist()
