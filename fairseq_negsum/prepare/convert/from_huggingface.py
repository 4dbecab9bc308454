"""Reads a Hugging Face BART."""

import json
import re
from typing import Any

import torch
from torch import Tensor

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.prepare.convert import gpt2_bpe
from fairseq_negsum.prepare.convert.pretrained import PretrainedBart
from fairseq_negsum.text.vocabulary import SPECIALS
from fairseq_negsum.text.vocabulary.pretrained import PretrainedVocabulary

_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_python": "gelu",
    "gelu_new": "gelu_accurate",
    "gelu_fast": "gelu_accurate",
    "gelu_pytorch_tanh": "gelu_accurate",
    "relu": "relu",
    "tanh": "tanh",
}
_FILLER = re.compile(r"madeupword\d{4}")


def read_huggingface_bart(name: str, model: Any, tokenizer: Any) -> tuple[PretrainedBart, list[int]]:
    """And for each id of its fairseq dictionary, the original's."""
    config = model.config
    if config.activation_function not in _ACTIVATIONS:
        raise NegsumError(f"{name}: fairseq has no activation function {config.activation_function!r}")
    vocabulary, rows = _vocabulary(name, config, tokenizer)
    if model.final_logits_bias.any():
        raise NegsumError(f"{name}: it has an output bias (final_logits_bias), which fairseq's BART lacks")

    weights = {key: value for key, value in model.model.state_dict().items() if key != "shared.weight"}
    embeddings = {
        "encoder.embed_tokens.weight": weights["encoder.embed_tokens.weight"][rows],
        "decoder.embed_tokens.weight": weights["decoder.embed_tokens.weight"][rows],
        "decoder.output_projection.weight": model.lm_head.weight.detach()[rows],
    }
    # Without a version of 3, fairseq takes a stack for one of 2018.
    weights |= embeddings | {"encoder.version": torch.tensor([3.0]), "decoder.version": torch.tensor([3.0])}

    def original_logits(source: Tensor, previous: Tensor) -> Tensor:
        logits: Tensor = model.eval()(input_ids=rows[source], decoder_input_ids=rows[previous]).logits
        return logits[..., rows]

    return PretrainedBart(
        name, vocabulary, _shape(config, *embeddings.values()), weights, original_logits
    ), rows.tolist()


def _shape(config: Any, encoder_input: Tensor, decoder_input: Tensor, output: Tensor) -> dict[str, Any]:
    shape = {
        "decoder_input_dim": config.d_model,
        "decoder_output_dim": config.d_model,
        "activation_fn": _ACTIVATIONS[config.activation_function],
        "no_scale_embedding": not config.scale_embedding,
        "share_decoder_input_output_embed": torch.equal(decoder_input, output),
        "share_all_embeddings": torch.equal(decoder_input, output) and torch.equal(encoder_input, output),
        "max_source_positions": config.max_position_embeddings,
        "max_target_positions": config.max_position_embeddings,
    }
    for stack in ("encoder", "decoder"):
        shape[f"{stack}_embed_dim"] = config.d_model
        shape[f"{stack}_ffn_embed_dim"] = getattr(config, f"{stack}_ffn_dim")
        for setting in ("layers", "attention_heads"):
            shape[f"{stack}_{setting}"] = getattr(config, f"{stack}_{setting}")
    return shape


def tokenizer_spec(tokenizer: Any) -> dict[str, Any]:
    spec: dict[str, Any] = json.loads(tokenizer.backend_tokenizer.to_str())
    return spec | {"post_processor": None, "truncation": None, "padding": None}


def _vocabulary(name: str, config: Any, tokenizer: Any) -> tuple[PretrainedVocabulary, Tensor]:
    """The vocabulary, and for each of its ids the row of the original embeddings."""
    tokens = {row: token for token, row in tokenizer.get_vocab().items()}
    specials = [
        next((row for row in rows if row is not None), None)
        for rows in (
            (tokenizer.bos_token_id, tokenizer.cls_token_id),
            (tokenizer.pad_token_id,),
            (tokenizer.eos_token_id, tokenizer.sep_token_id),
            (tokenizer.unk_token_id,),
        )
    ]
    if len(set(specials) - {None}) < len(SPECIALS):
        raise NegsumError(f"{name}: fairseq needs four distinct tokens for {', '.join(SPECIALS)}")
    others = [row for row in range(config.vocab_size) if row not in specials]
    if others[-1] == tokenizer.mask_token_id:
        others.pop()  # As fairseq itself does when it fine-tunes a BART.

    spec = tokenizer_spec(tokenizer)
    no_text = set(tokenizer.all_special_tokens)
    text = {
        row: tokens[row]
        for row in others
        if row in tokens and tokens[row] not in no_text and not _FILLER.fullmatch(tokens[row])
    }
    if gpt2_bpe.is_byte_level(spec):
        numbers = gpt2_bpe.gpt2_numbers(gpt2_bpe.merges_of(spec), text.values())
        spec["model"] |= {"vocab": numbers, "unk_token": None}
        spec["added_tokens"] = [
            added | {"id": numbers[added["content"]]}
            for added in spec["added_tokens"]
            if not added["special"] and added["content"] in numbers
        ]
    else:
        numbers = {token: row for row, token in text.items()}
    fillers = (f"madeupword{number:04d}" for number in range(len(others)))
    symbols = [str(numbers[text[row]]) if row in text else next(fillers) for row in others]
    return PretrainedVocabulary(json.dumps(spec), symbols), torch.tensor([*specials, *others])
