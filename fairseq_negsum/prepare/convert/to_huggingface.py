"""Writes a fairseq BART as a transformers folder."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.base.hub import quiet_transformers
from fairseq_negsum.prepare.convert.pretrained import PretrainedBart
from fairseq_negsum.text.vocabulary import SPECIALS, Vocabulary
from fairseq_negsum.text.vocabulary.pretrained import PretrainedVocabulary
from fairseq_negsum.text.vocabulary.trained import TURN
from fairseq_negsum.writers.seq2seq.settings import Search, generation_settings

_ACTIVATIONS = {"gelu": "gelu", "gelu_accurate": "gelu_new", "gelu_fast": "gelu_new", "relu": "relu", "tanh": "tanh"}


def write_huggingface_bart(bart: PretrainedBart, folder: Path, search: Search) -> None:
    transformers = quiet_transformers()
    bos, pad, eos = bart.vocabulary.bos, bart.vocabulary.pad, bart.vocabulary.eos
    ids = {"bos_token_id": bos, "pad_token_id": pad, "eos_token_id": eos, "decoder_start_token_id": eos}
    config = transformers.BartConfig(**_settings(bart), **ids)
    model = transformers.BartForConditionalGeneration(config)
    weights = {f"model.{name}": tensor for name, tensor in bart.weights.items()}
    weights["model.shared.weight"] = weights["model.decoder.embed_tokens.weight"]
    weights["lm_head.weight"] = weights["model.decoder.output_projection.weight"]
    try:
        model.load_state_dict(
            {name: weights[name] for name, _ in model.named_parameters(remove_duplicate=False)}, False
        )
    except (KeyError, RuntimeError) as error:
        raise NegsumError(f"{bart.name}: its weights do not fit transformers' BART ({first_line(error)})") from error
    most = min(search.max_len, config.max_position_embeddings - 2)
    model.generation_config = transformers.GenerationConfig(
        **ids,
        **generation_settings(replace(search, min_len=min(search.min_len, most), max_len=most)),
        forced_bos_token_id=bos,
        forced_eos_token_id=eos,
        suppress_tokens=[pad],
        early_stopping=search.beam > 1 or None,
    )
    model.save_pretrained(folder)
    names = dict(zip(("bos_token", "pad_token", "eos_token", "unk_token"), SPECIALS, strict=True))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=_tokenizer(bart.vocabulary),
        model_max_length=config.max_position_embeddings,
        model_input_names=["input_ids", "attention_mask"],
        clean_up_tokenization_spaces=False,
        split_special_tokens=True,
        **names,
    ).save_pretrained(folder)


def _settings(bart: PretrainedBart) -> dict[str, Any]:
    shape, weights = bart.shape, bart.weights
    inputs, outputs = weights["encoder.embed_tokens.weight"], weights["decoder.output_projection.weight"]
    for holds, what in (
        (
            not shape["encoder_normalize_before"] and not shape["decoder_normalize_before"],
            "normalizes before each layer",
        ),
        (shape["encoder_learned_pos"] and shape["decoder_learned_pos"], "has no learned positions"),
        (shape["max_source_positions"] == shape["max_target_positions"], "has two numbers of positions"),
        (shape["encoder_embed_dim"] == shape["decoder_embed_dim"] == outputs.size(1), "has two widths"),
        (shape["activation_fn"] in _ACTIVATIONS, f"has the activation {shape['activation_fn']}"),
    ):
        if not holds:
            raise NegsumError(f"{bart.name}: this BART {what}, which transformers' cannot. Use fairseq-generate")
    settings = {
        "vocab_size": len(inputs),
        "d_model": shape["encoder_embed_dim"],
        "max_position_embeddings": shape["max_source_positions"],
        "activation_function": _ACTIVATIONS[shape["activation_fn"]],
        "scale_embedding": not shape["no_scale_embedding"],
        "tie_word_embeddings": torch.equal(inputs, outputs)
        and torch.equal(inputs, weights["decoder.embed_tokens.weight"]),
    }
    for stack in ("encoder", "decoder"):
        settings[f"{stack}_ffn_dim"] = shape[f"{stack}_ffn_embed_dim"]
        settings |= {name: shape[name] for name in (f"{stack}_layers", f"{stack}_attention_heads")}
    return settings


def _tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    """One whose ids are the fairseq dictionary's."""
    pieces = [piece or symbol for piece, symbol in zip(vocabulary.pieces(), vocabulary.symbols, strict=True)]
    ids = {"\n" if piece == TURN else piece: id_ for id_, piece in enumerate([*SPECIALS, *pieces])}
    if isinstance(vocabulary, PretrainedVocabulary):
        spec = json.loads(vocabulary.tokenizer_json)
        if not isinstance(spec["model"]["vocab"], dict):
            raise NegsumError(f"a {spec['model']['type']} tokenizer cannot be exported. Use fairseq-generate")
        spec["model"]["vocab"] = ids
        spec["added_tokens"] = [t | {"id": ids[t["content"]]} for t in spec["added_tokens"] if t["content"] in ids]
        tokenizer = Tokenizer.from_str(json.dumps(spec))
        tokenizer.add_special_tokens(
            [s for s, piece in zip(vocabulary.symbols, vocabulary.pieces(), strict=True) if not piece]
        )
    else:
        tokenizer = _sentencepiece_tokenizer(ids, SPECIALS[vocabulary.unk])
    tokenizer.add_special_tokens(list(SPECIALS))
    ends = [(SPECIALS[id_], id_) for id_ in (vocabulary.bos, vocabulary.eos)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> </s> $B </s>", ends)
    return tokenizer


def _sentencepiece_tokenizer(ids: dict[str, int], unknown: str) -> Tokenizer:
    """SentencePiece's BPE joins first the pair whose result has the lowest id."""
    pairs = ((piece[:cut], piece[cut:]) for piece in list(ids)[len(SPECIALS) :] for cut in range(1, len(piece)))
    merges = [pair for pair in pairs if pair[0] in ids and pair[1] in ids]
    tokenizer = Tokenizer(models.BPE(ids, merges, unk_token=unknown, fuse_unk=True, byte_fallback="<0x00>" in ids))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    tokenizer.add_tokens(["\n"])
    return tokenizer
