"""Stand-ins whose answers a test sets."""

import zlib

import numpy as np

from fairseq_negsum.text.words import content_stems
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import Reply


class Writer:
    """It writes `draft`, which may be a function of the prompt, and believes all that holds none of `false`."""

    name, follows_instructions, defaults, options = "scripted", True, Options(), ("max_len",)

    def __init__(self):
        self.draft, self.false, self.labels, self.was_cut = "", [], {}, False
        self.written, self.weighed = [], []

    def can_spell(self, _):
        return True

    def size(self, text):
        return len(text.split())

    def room(self, _):
        return 5000

    def write(self, prompts, _):
        for prompt in prompts:
            self.written.append(prompt)
            yield [Reply(self.draft(prompt) if callable(self.draft) else self.draft, self.was_cut)]

    def weigh(self, prompts, words):
        for prompt in prompts:
            self.weighed.append(prompt)
            is_false = self.false(prompt) if callable(self.false) else any(own in prompt.subject for own in self.false)
            answer = ("No" if is_false else "Yes") if "Yes" in words else self.labels.get(prompt.subject, "talk")
            yield [9.0 * (word.strip() == answer) for word in words]

    def scores(self, prompts, sentences):
        for number, prompt in enumerate(prompts):
            known = set(content_stems(prompt.source))
            yield number, [-3.0 * len(set(content_stems(own)) - known) for own in sentences]


def meanings(texts):
    """Texts are alike as far as they share words."""
    vectors = np.full((len(texts), 512), 1e-6, np.float32)
    for row, text in zip(vectors, texts, strict=True):
        row[[zlib.crc32(stem.encode()) % 512 for stem in content_stems(text)]] = 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
