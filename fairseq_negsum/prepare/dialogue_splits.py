"""Writes one split of a dialogue folder: its records, sources, targets and negatives."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from fairseq_negsum.base.batching import kept_ends
from fairseq_negsum.base.workers import chunked, parallel_map
from fairseq_negsum.cues.base import Cue, negatives
from fairseq_negsum.prepare.binaries import Encoder, write_binary
from fairseq_negsum.readers.references import summary_fields
from fairseq_negsum.text.turns import Dialogue, Turn, fold_spaces, source_text
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.writers.spelling import Spelling

_DIALOGUES_A_TASK = 250  # Fixed, so that spaCy sees the same batches with any number of workers.


@dataclass(frozen=True)
class SplitWriter:
    folder: Path
    split: str
    vocabulary: Vocabulary
    limit: int
    keep_both_ends: bool

    def write_texts(self, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
        """Returns the split's entry in the manifest, still without negatives."""
        records = f"{self.split}.jsonl"
        with (self.folder / records).open("w", encoding="utf-8") as file:
            for dialogue in dialogues:
                line: dict[str, object] = {"id": dialogue.id, "turns": list(map(asdict, dialogue.turns))}
                line |= summary_fields(dialogue.summary, dialogue.other_summaries)
                file.write(json.dumps(line, ensure_ascii=False) + "\n")
        sources, targets = self._encoder(), Encoder(self.vocabulary.targets, kept_ends(self.limit, False))
        source = self._write("source", sources(self._spelled(dialogue, dialogue.turns) for dialogue in dialogues))
        target = None
        if dialogues[0].summary:
            summaries = (self._spelling(dialogue).summary(fold_spaces(dialogue.summary)) for dialogue in dialogues)
            target = self._write("target", targets(summaries))
        return {
            "examples": len(dialogues),
            "references": sum(bool(dialogue.summary) + len(dialogue.other_summaries) for dialogue in dialogues),
            "records": records,
            "source": source,
            "target": target,
            "negatives": {},
            "truncated_sources": sources.truncated,
            "truncated_targets": targets.truncated,
            "useless_negatives": {},
            "length_factor": target and round(float(np.median(np.divide(targets.sizes, np.sqrt(sources.sizes)))), 2),
        }

    def add_negatives(self, entry: dict[str, Any], dialogues: Sequence[Dialogue], cue: Cue, workers: int) -> None:
        if entry["target"] is None:
            return
        useless = 0

        def sequences() -> Iterator[list[int]]:
            nonlocal useless
            encode, chunks = self._encoder(), list(chunked(dialogues, _DIALOGUES_A_TASK))
            results = parallel_map(partial(negatives, cue), chunks, workers if cue.needs_spacy else 1)
            with tqdm(total=len(dialogues), desc=f"{self.split}, {cue.name}", unit=" dialogues", delay=0.5) as progress:
                for chunk, made in zip(chunks, results, strict=True):
                    sources = encode(self._spelled(dialogue, dialogue.turns) for dialogue in chunk)
                    encoded = encode(self._spelled(own, turns or ()) for own, turns in zip(chunk, made, strict=True))
                    for turns, source, negative in zip(made, sources, encoded, strict=True):
                        # A negative that differs only beyond the limit has become its source.
                        usable = turns is not None and negative != source
                        useless += not usable
                        yield negative if usable else [self.vocabulary.eos]
                    progress.update(len(chunk))

        entry["negatives"][cue.name] = self._write(cue.name, sequences())
        entry["useless_negatives"][cue.name] = useless

    def _encoder(self) -> Encoder:
        return Encoder(self.vocabulary.sources, kept_ends(self.limit, self.keep_both_ends, self.vocabulary.closing))

    def _spelling(self, dialogue: Dialogue) -> Spelling:
        """As `negsum summarize` spells it, so that the model does not learn to write unknown tokens for names."""
        return Spelling(dialogue.turns, self.vocabulary.can_spell, name_speakers=False)

    def _spelled(self, dialogue: Dialogue, turns: Sequence[Turn]) -> str:
        return source_text(list(map(self._spelling(dialogue).turn, turns)))

    def _write(self, column: str, sequences: Iterator[list[int]]) -> str:
        # Named as fairseq-preprocess would, so that the stock translation task can read the folder too.
        prefix = f"{self.split}.source-target.{column}"
        write_binary(self.folder / prefix, sequences, len(self.vocabulary))
        return prefix
