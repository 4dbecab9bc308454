"""Tiny instruction models with random weights. Their tokens are single bytes."""

from itertools import chain

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from fairseq_negsum.base.hub import quiet_transformers

SPECIAL = ("<|im_start|>", "<|im_end|>")
TEMPLATE = (
    "<|im_start|>meta\nToday Date: {{ strftime_now('%d %B %Y') }}\nBe brief.<|im_end|>\n"
    "{% for own in messages %}<|im_start|>{{ own.role }}\n{{ own.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n{% if enable_thinking is false %}<think></think>{% endif %}"
)
KINDS = {
    "smollm3": {"no_rope_layer_interval": 2, "tie_word_embeddings": True},
    "llama": {},
    "qwen2": {},  # With biases.
    "mistral": {"sliding_window": 24},
    "granite": {"logits_scaling": 4.0, "embedding_multiplier": 3.0, "attention_multiplier": 0.2},
    "cohere": {"logit_scale": 0.25},
    "gemma3_text": {"head_dim": 16, "sliding_window": 24, "sliding_window_pattern": 2, "final_logit_softcapping": 1.0},
}
TOLERANCE = 0.05
"""Of the mean error in nats, which comes from rounding to 8 bits."""
_SIZES = {
    "vocab_size": 264, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4,
    "num_key_value_heads": 2, "max_position_embeddings": 4096, "initializer_range": 0.1, "bos_token_id": None,
    "pad_token_id": None, "eos_token_id": 257,
}  # fmt: skip


def save_tokenizer(folder, template=TEMPLATE):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({text: id_ for id_, text in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.add_special_tokens(list(SPECIAL))
    tokenizer.add_tokens(["<think>", "</think>"])
    fast = quiet_transformers().PreTrainedTokenizerFast
    fast(tokenizer_object=tokenizer, eos_token=SPECIAL[1], chat_template=template).save_pretrained(folder)


def save_model(folder, kind="smollm3", template=TEMPLATE, **settings):
    transformers = quiet_transformers()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **_SIZES | KINDS.get(kind, {}) | settings)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.5)
    model.save_pretrained(folder)
    save_tokenizer(folder, template)
    return folder


def log_probabilities(folder, ids):
    """Of the token after each of these, by transformers' own forward pass."""
    model = quiet_transformers().AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    with torch.inference_mode():
        return model(torch.tensor([ids])).logits[0].log_softmax(1)


def errors(writer, folder, prompt, words="abcdefghijklmnopqrstuvwxyz"):
    """How far the writer's log-probability of each word of an answer is from transformers'."""
    ids = [*chain(*writer._frame.pieces(prompt))]
    answer = writer._frame.encode(" ".join(words))
    wanted = log_probabilities(folder, [*ids, *answer[:-1]])[len(ids) - 1 :][range(len(answer)), answer]
    ((_, found),) = writer.scores([prompt], words)
    return (torch.tensor(found) - torch.cat([wanted[:1], wanted[1:].view(-1, 2).sum(1)])).abs()
