"""The task `edu_extraction`: extractive summarization over a discourse and coreference graph."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Optional

import torch
from fairseq.tasks import register_task
from torch import Tensor
from torch.nn.functional import logsigmoid

from fairseq_negsum.base.errors import NegsumError, exit_on_user_error
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.selection import Selection, select
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.extractor.units import Units
from fairseq_negsum.plugin.criterions import edu_cross_entropy
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.data.dictionary import ByteDictionary
from fairseq_negsum.plugin.data.document_folder import DocumentFolder, DocumentSplit
from fairseq_negsum.plugin.data.encoder_cache import EncoderCache
from fairseq_negsum.plugin.data.graph_dataset import GraphDataset
from fairseq_negsum.plugin.models import edu_gat
from fairseq_negsum.tasks import starting_point, validation_rouge
from fairseq_negsum.tasks.base import SummarizationTask
from fairseq_negsum.tasks.common_config import CommonConfig

logger = logging.getLogger(__name__)

NAME = "edu_extraction"
Sample = dict[str, Any]


@dataclass
class EduExtractionConfig(CommonConfig):
    max_edus: Optional[int] = field(  # noqa: UP045
        default=None,
        metadata={"help": "most units in an extract (default: 5 EDUs or 3 sentences, unless --max-words is given)"},
    )
    max_words: Optional[int] = field(default=None, metadata={"help": "most words in an extract"})  # noqa: UP045
    no_trigram_blocking: bool = field(default=False, metadata={"help": "allow a unit that repeats a chosen trigram"})
    grammatical: bool = field(
        default=False,
        metadata={"help": "take only prose, each EDU with those that it needs, and choose them as a whole"},
    )
    encoder_cache: Optional[str] = field(  # noqa: UP045
        default=None,
        metadata={"help": "folder for a frozen encoder's outputs, or none (default: DATA.encoder-cache)"},
    )
    encoder_folder: Optional[str] = field(  # noqa: UP045
        default=None, metadata={"help": "where the encoder named at `prepare` is on this machine, if elsewhere"}
    )


@register_task(NAME, dataclass=EduExtractionConfig)
class EduExtractionTask(SummarizationTask):
    cfg: EduExtractionConfig
    source_dictionary = None

    @exit_on_user_error()
    def __init__(self, cfg: EduExtractionConfig, **kwargs: Any) -> None:
        super().__init__(cfg, **kwargs)
        self.selection = Selection(cfg.max_edus, cfg.max_words, not cfg.no_trigram_blocking, cfg.grammatical)
        self._saved_encoder: EncoderSpec | None = None
        self._needs_pretrained = True
        self._caches: dict[tuple[str, TextEncoder], EncoderCache] = {}

    @cached_property
    def folder(self) -> DocumentFolder:
        return DocumentFolder(self.cfg.data)

    @cached_property
    def target_dictionary(self) -> ByteDictionary:
        return ByteDictionary()

    def state_dict(self) -> dict[str, Any]:
        return checkpoint.extraction_state(self._saved_encoder or self.folder.encoder) | self.checksums()

    @exit_on_user_error()
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._saved_encoder = checkpoint.saved_encoder(state_dict, "the checkpoint")

    # The data

    @exit_on_user_error()
    def load_dataset(self, split: str, combine: bool = False, task_cfg: Any = None, **kwargs: Any) -> None:
        if self._saved_encoder is not None:
            self._require_same_encoder(self._saved_encoder, "the checkpoint")
        self.datasets[split] = GraphDataset(DocumentSplit(self.folder, split), self.target_dictionary)
        logger.info("%s: %d articles", split, len(self.datasets[split]))

    def get_batch_iterator(
        self, dataset: GraphDataset, max_tokens: int | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        dataset.batch_tokens = min(dataset.batch_tokens, max_tokens or dataset.batch_tokens)
        return super().get_batch_iterator(dataset, max_tokens, *args, **kwargs)

    @exit_on_user_error()
    def get_interactive_tokens_and_lengths(self, lines: list[str], encode_fn: Any) -> None:
        raise NegsumError("fairseq-interactive cannot annotate text. Use `negsum summarize --model CHECKPOINT`")

    def _require_same_encoder(self, saved: EncoderSpec, name: str) -> None:
        if saved.fingerprint != self.folder.encoder.fingerprint:
            raise NegsumError(
                f"{name} ({saved.name}) and {self.folder.path} ({self.folder.encoder.name}) have different "
                "vocabularies. Prepare the data with the same --encoder as the model's"
            )

    # The model

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        if (getattr(cfg, "_name", None) or getattr(cfg, "arch", None)) != edu_gat.NAME:
            hint = "Choose the checkpoint's own --task" if from_checkpoint else f"Add --arch {edu_gat.NAME}"
            raise NegsumError(f"--task {NAME} works with the architecture {edu_gat.NAME} only. {hint}")
        if not from_checkpoint and getattr(cfg, "sections", False) and not self.folder.manifest.get("sections"):
            raise NegsumError(f"{self.folder.path}: --sections needs a folder from `negsum prepare meetings`")
        start = None if from_checkpoint else starting_point.starting_checkpoint(self.cfg)
        if start is not None:
            state = self.open_start(start)
            self._saved_encoder = checkpoint.saved_encoder(state.get("task_state"), str(start))
            self._require_same_encoder(self._saved_encoder, str(start))
        self._needs_pretrained = start is None and not from_checkpoint
        return super()._build_model(cfg, from_checkpoint)

    def build_encoder(self, window: int | None) -> TextEncoder:
        spec = self._saved_encoder or self.folder.encoder
        spec = replace(spec, name=self.cfg.encoder_folder or spec.name)
        return TextEncoder(spec, window, pretrained=self._needs_pretrained)

    @exit_on_user_error()
    def build_criterion(self, cfg: Any, *args: Any, **kwargs: Any) -> Any:
        if (getattr(cfg, "_name", None) or getattr(cfg, "criterion", None)) != edu_cross_entropy.NAME:
            raise NegsumError(f"--task {NAME} needs --criterion {edu_cross_entropy.NAME}")
        return super().build_criterion(cfg, *args, **kwargs)

    def _cached(self, model: Any, sample: Sample) -> Sample:
        """Looked up here and not in the dataset, since only now does the model have its final weights."""
        if not model.frozen or self.cfg.encoder_cache == "none":
            return sample
        key = (sample["split"], model.encoder)
        if key not in self._caches:
            folder = Path(self.cfg.encoder_cache or f"{self.folder.path.resolve()}.encoder-cache")
            self._caches[key] = EncoderCache(folder, self.dataset(sample["split"]).split, model.encoder)
        return sample | {"net_input": sample["net_input"] | {"states": self._caches[key].states(sample["id"].tolist())}}

    # Training

    def train_step(
        self, sample: Sample, model: Any, criterion: Any, optimizer: Any, update_num: int, ignore_grad: bool = False
    ) -> tuple[Tensor, int, dict[str, Any]]:
        """fairseq's own knows only float16 for --amp."""
        sample = self._cached(model, sample)
        model.train()
        model.set_num_updates(update_num)
        with self._precision(model, optimizer):
            loss, sample_size, log = criterion(model, sample)
        optimizer.backward(loss * (not ignore_grad))
        return loss, sample_size, log

    @torch.no_grad()
    @exit_on_user_error()
    def valid_step(self, sample: Sample, model: Any, criterion: Any) -> tuple[Tensor, int, dict[str, Any]]:
        if sample["target"] is None:
            raise NegsumError(f"{self.cfg.data}: the {sample['split']} split has no summaries, and so no loss")
        model.eval()
        logits = model(**self._cached(model, sample)["net_input"])
        loss, sample_size, log = criterion.of_logits(model, logits, sample)
        if self.cfg.eval_rouge:
            extracts = [text for text, _ in self._extracts(model, logsigmoid(logits.float()), sample)]
            references = self.dataset(sample["split"]).split.references
            log |= validation_rouge.rouge_sums(extracts, list(map(references, sample["id"].tolist())))
        return loss, sample_size, log

    # Decoding

    def build_generator(self, models: Any, args: Any, *more: Any, **kwargs: Any) -> Any:
        """There is no search. fairseq only asks the generator for its end token."""
        logger.info("fairseq's closing BLEU counts bytes here, and means nothing. Use `negsum score` on this output")
        return SimpleNamespace(eos=self.target_dictionary.eos())

    @torch.no_grad()
    def inference_step(self, generator: Any, models: Any, sample: Sample, *args: Any, **kwargs: Any) -> Any:
        """Several models' probabilities are averaged. The positional scores are those of the chosen units."""
        logits = torch.stack([model(**self._cached(model, sample)["net_input"]) for model in models])
        return [
            [
                {
                    "tokens": self.target_dictionary.tokens(text),
                    "score": float(scores.mean()) if len(scores) else 0.0,
                    "positional_scores": scores,
                    "alignment": None,
                }
            ]
            for text, scores in self._extracts(models[0], logits.float().sigmoid().mean(dim=0).log(), sample)
        ]

    def _extracts(self, model: Any, log_probs: Tensor, sample: Sample) -> list[tuple[str, Tensor]]:
        split, extracts = self.dataset(sample["split"]).split, []
        counts = model.extractor.unit_counts(sample["net_input"]["graph"])
        in_extract = log_probs[:, 0] if model.extractor.settings.sections else log_probs
        by_sentence = model.extractor.settings.sentences_as_units
        encoder = self.folder.encoder if self.selection.grammatical else None
        for index, scores in zip(sample["id"].tolist(), in_extract.cpu().split(counts), strict=True):
            units = Units.of(split.record(index)["article"], split.graph(index), by_sentence, encoder)
            chosen = select(units, scores.exp().tolist(), self.selection)
            extracts.append((units.extract(chosen, self.selection.grammatical), scores[chosen]))
        return extracts
