"""The task `negcue_summarization`: dialogue summarization with negative cues."""

import logging
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property, partial
from typing import Any

import torch
from fairseq.data import Dictionary
from fairseq.sequence_generator import SequenceGenerator
from fairseq.tasks import register_task
from torch import Tensor

from fairseq_negsum.base.errors import NegsumError, exit_on_user_error
from fairseq_negsum.cues.grounding import grounded_tokens
from fairseq_negsum.cues.registry import parse_cue_names, split_cue_names
from fairseq_negsum.plugin.criterions import unlikelihood_cross_entropy
from fairseq_negsum.plugin.criterions.unlikelihood_cross_entropy import UnlikelihoodCrossEntropyCriterion
from fairseq_negsum.plugin.data import checkpoint
from fairseq_negsum.plugin.data.base_model import BaseModel
from fairseq_negsum.plugin.data.dialogue_folder import DialogueFolder
from fairseq_negsum.plugin.data.dictionary import FairseqBPE, fairseq_dictionary
from fairseq_negsum.plugin.data.paired_negative_dataset import Batch, Negatives, PairedNegativeDataset
from fairseq_negsum.plugin.mends import bart
from fairseq_negsum.plugin.models.lean_decoding import LeanDecoding
from fairseq_negsum.plugin.models.plain_transformer import is_plain
from fairseq_negsum.plugin.models.unpadded import offer_unpadded_pass
from fairseq_negsum.tasks import freezing, starting_point, validation_rouge
from fairseq_negsum.tasks.base import SummarizationTask
from fairseq_negsum.tasks.negcue_config import NegcueSummarizationConfig
from fairseq_negsum.text.turns import parse_turns, source_text
from fairseq_negsum.text.vocabulary import Vocabulary
from fairseq_negsum.writers.spelling import Spelling

logger = logging.getLogger(__name__)

NAME = "negcue_summarization"


@register_task(NAME, dataclass=NegcueSummarizationConfig)
class NegcueSummarizationTask(SummarizationTask):
    cfg: NegcueSummarizationConfig

    def __init__(self, cfg: NegcueSummarizationConfig, **kwargs: Any) -> None:
        super().__init__(cfg, **kwargs)
        self._saved_vocabulary: Vocabulary | None = None
        self._saved_base: BaseModel | None = None
        self._wraps = self._loads_weights = False
        self._criterion: UnlikelihoodCrossEntropyCriterion | None = None  # So decoding never loads negatives.
        self._unchecked_model_cfg: Any = None
        self._references = cache(lambda split: self.folder.references(split))

    # The vocabulary

    @cached_property
    def folder(self) -> DialogueFolder:
        return DialogueFolder(self.cfg.data)

    @property
    @exit_on_user_error()
    def _vocabulary(self) -> Vocabulary:
        return self._saved_vocabulary or self.folder.vocabulary

    @cached_property
    def target_dictionary(self) -> Dictionary:
        return fairseq_dictionary(self._vocabulary)

    @property
    def source_dictionary(self) -> Dictionary:
        return self.target_dictionary

    def build_bpe(self, args: Any) -> FairseqBPE:
        return FairseqBPE(self._vocabulary, self.target_dictionary)

    def state_dict(self) -> dict[str, Any]:
        state = checkpoint.task_state(self._vocabulary, self.base_model if self._wraps else None) | self.checksums()
        if "train" in self.datasets and (targets := self.folder.targets("train")) is not None:
            state["longest_summary"] = int(targets.sizes.max())
        return state

    def checksums(self) -> dict[str, int]:
        sums = super().checksums()
        prefixes = {cue: self.folder.split("train")["negatives"][cue] for cue in split_cue_names(self.cfg.cues) if sums}
        return sums | {f"negatives of {cue}": self.folder.checksum(f"{name}.bin") for cue, name in prefixes.items()}

    @exit_on_user_error()
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = checkpoint.saved_vocabulary(state_dict, "the checkpoint")
        if saved is None:
            return
        if "target_dictionary" in vars(self):
            other = self.cfg.data if self._saved_vocabulary is None else "the one before it"
            checkpoint.require_same_vocabulary(saved, "the checkpoint", self._vocabulary, str(other))
        self._saved_vocabulary, self._saved_base = saved, checkpoint.saved_base_model(state_dict, "the checkpoint")

    # The model that hf_seq2seq wraps

    @property
    def base_model(self) -> BaseModel:
        return self._saved_base or self.folder.base_model

    def build_network(self, has_adapters: bool) -> Any:
        self._wraps = True
        if self._loads_weights and not has_adapters:
            return self.base_model.blank()
        return self.base_model.pretrained(self.cfg.base_model)

    # The data

    @exit_on_user_error()
    def load_dataset(self, split: str, combine: bool = False, task_cfg: Any = None, **kwargs: Any) -> None:
        folder = self.folder
        checkpoint.require_same_vocabulary(self._vocabulary, "the checkpoint", folder.vocabulary, str(folder.path))
        negatives = self._negatives(split)
        dataset = PairedNegativeDataset(
            folder.sources(split),
            folder.targets(split),
            negatives,
            pad=self._vocabulary.pad,
            name=split,
            keep_both_ends=folder.manifest["keep_both_ends"],
            closing=self._vocabulary.closing,
        )
        logger.info("%s: %d dialogues, cues: %s", split, len(dataset), ", ".join(negatives.columns) or "none")
        self.datasets[split] = dataset

    def _negatives(self, split: str) -> Negatives:
        if self._criterion is None:
            return Negatives()
        prepared, training = self.folder.manifest["cues"], split == self.cfg.train_subset
        cues, more = (
            parse_cue_names(self.cfg.cues, prepared),
            parse_cue_names(self.cfg.valid_cues, prepared, "--valid-cues"),
        )
        measured = [cue for cue in more if cue not in cues and not training]
        return Negatives(
            {cue: self.folder.negatives(split, cue) for cue in (*cues, *measured)},
            only_measured=measured,
            by_cue=not training,
            sampling_seed=self.cfg.seed if training and self.cfg.sample_cues and cues else None,
            penalized=partial(grounded_tokens, self._vocabulary) if self._criterion.grounded else None,
        )

    def max_positions(self) -> tuple[int, int]:
        return self.cfg.max_source_positions, self.cfg.max_target_positions

    @exit_on_user_error()
    def get_batch_iterator(
        self,
        dataset: PairedNegativeDataset,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        max_positions: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """Truncates what stock fairseq would drop from training, and crash on in validation and decoding."""
        positions = max_positions if isinstance(max_positions, tuple) else (max_positions,) * 2
        source, target = (
            int(min(limit for limit in (*limits, max_tokens) if limit is not None))
            for limits in zip(self.max_positions(), positions, strict=True)
        )
        if source < (shortest := len(self._vocabulary.sources([""])[0]) + 1) or target < 3:
            raise NegsumError(f"--max-tokens and the maximum positions must be at least {max(shortest, 3)}")
        if count := dataset.truncate(source, target):
            logger.warning(
                "%s: %d of %d examples truncated to %d source and %d target tokens "
                "(the least of --max-tokens and the maximum positions)",
                *(dataset.name, count, len(dataset), source, target),
            )
        return super().get_batch_iterator(dataset, max_tokens, max_sentences, None, *args, **kwargs)

    def get_interactive_tokens_and_lengths(self, lines: list[str], encode_fn: Any) -> tuple[list[Tensor], list[int]]:
        """Each line is a dialogue, with tabs between its turns."""
        vocabulary, dialogues = self._vocabulary, [parse_turns(line.split("\t")) for line in lines]
        spelled = (map(Spelling(turns, vocabulary.can_spell, False).turn, turns) for turns in dialogues)
        encoded = vocabulary.sources([source_text(list(turns)) for turns in spelled])
        return list(map(torch.tensor, encoded)), list(map(len, encoded))

    @exit_on_user_error()
    def build_dataset_for_inference(
        self, src_tokens: list[Tensor], src_lengths: list[int], constraints: Any = None
    ) -> PairedNegativeDataset:
        if constraints is not None:
            raise NegsumError("--constraints cannot be used: tabs separate a dialogue's turns")
        return PairedNegativeDataset(src_tokens, pad=self._vocabulary.pad, closing=self._vocabulary.closing)

    # Training

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        self._loads_weights = from_checkpoint
        if not from_checkpoint:
            self._unchecked_model_cfg = cfg
            start = starting_point.starting_checkpoint(self.cfg)
            if start is not None:
                folder, state = self.folder, self.open_start(start)
                starting_point.fit_to_checkpoint(cfg, start, state, folder)
                freezing.require_same_freezing(self.cfg, start, state)
                self._loads_weights = True
        model = super()._build_model(cfg, from_checkpoint)
        if not from_checkpoint:
            freezing.freeze(model, self.cfg)
        offer_unpadded_pass(model)
        bart.set_task_name(model, NAME)
        return model

    @exit_on_user_error()
    def build_criterion(self, cfg: Any, *args: Any, **kwargs: Any) -> Any:
        criterion = super().build_criterion(cfg, *args, **kwargs)
        if isinstance(criterion, UnlikelihoodCrossEntropyCriterion):
            self._criterion = criterion
        for flag, names in (("--cues", self.cfg.cues), ("--valid-cues", self.cfg.valid_cues)):
            if split_cue_names(names) and criterion is not self._criterion:
                raise NegsumError(
                    f"{flag} {names} needs a criterion that uses negatives. Add --criterion "
                    f"{unlikelihood_cross_entropy.NAME}, or train without them with {flag} none"
                )
        return criterion

    @exit_on_user_error()
    def begin_epoch(self, epoch: int, model: Any) -> None:
        super().begin_epoch(epoch, model)
        if self._unchecked_model_cfg is not None:
            starting_point.check_random_start(self.cfg, self._unchecked_model_cfg, self.folder)
            self._unchecked_model_cfg = None
        validation_rouge.decoding_options(self.cfg.eval_rouge_args)

    def train_step(
        self,
        sample: Batch,
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> tuple[Tensor, int, dict[str, Any]]:
        """One backward pass for each cue and then one for the sources, so only one's activations are held.

        Only the last pass synchronizes gradients. Every worker runs that one, whether or not its batch has
        a usable negative. The ranking loss ties the two sides together, and so has a single backward pass.
        """
        model.train()
        model.set_num_updates(update_num)
        scale, negatives = 0.0 if ignore_grad else 1.0, []
        for batch in sample["negatives"]:
            with getattr(model, "no_sync", nullcontext)():
                with self._precision(model, optimizer):
                    scored = criterion.score_negatives(model, batch)
                if scored.loss.requires_grad and not criterion.ranking_weight:
                    optimizer.backward(scored.loss * (scale * criterion.weight))
                    scored = scored.detached()
            negatives.append(scored)
        with self._precision(model, optimizer):
            loss, sample_size, log = criterion(model, sample, **({"negatives": negatives} if negatives else {}))
        optimizer.backward(loss * scale)
        return loss, sample_size, log

    def _precision(self, model: Any, optimizer: Any) -> AbstractContextManager[Any]:
        if self.cfg.cpu_bfloat16 and next(model.parameters()).is_cpu:
            return torch.autocast("cpu", torch.bfloat16)
        return super()._precision(model, optimizer)

    def valid_step(self, sample: Batch, model: Any, criterion: Any) -> tuple[Tensor, int, dict[str, Any]]:
        loss, sample_size, log = super().valid_step(sample, model, criterion)
        if self.cfg.eval_rouge and sample["target"] is not None:
            with exit_on_user_error(), bart.restoring_beam_size(model):
                generator = self.build_generator([model], validation_rouge.decoding_options(self.cfg.eval_rouge_args))
                hypotheses = [beams[0]["tokens"] for beams in self.inference_step(generator, [model], sample)]
            summaries = [self._vocabulary.decode(tokens.tolist()) for tokens in hypotheses]
            references = self._references(sample["split"])
            log |= validation_rouge.rouge_sums(summaries, [references[n] for n in sample["id"].tolist()])
        return loss, sample_size, log

    # Decoding

    def build_generator(self, models: Any, args: Any, *more: Any, **kwargs: Any) -> Any:
        generator = super().build_generator(models, args, *more, **kwargs)
        if type(generator) is SequenceGenerator and len(models) == 1 and is_plain(models[0]):
            generator.model = LeanDecoding(models[0], generator.beam_size)
        return generator

    def inference_step(
        self,
        generator: Any,
        models: Any,
        sample: Batch,
        prefix_tokens: Tensor | None = None,
        constraints: Any = None,
    ) -> Any:
        """Every summary starts as in training. Without its `<s>`, BART drops first words."""
        if prefix_tokens is None and self._vocabulary.forced:
            sources = sample["net_input"]["src_tokens"]
            prefix_tokens = sources.new_tensor([self._vocabulary.forced] * len(sources))
        return super().inference_step(generator, models, sample, prefix_tokens, constraints)
