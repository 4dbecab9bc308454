"""Synthetic articles, random annotations, and tiny encoders."""

import json
import random
import re
from itertools import pairwise

import torch

from fairseq_negsum.discourse.annotation import Annotation
from tests.support.tiny import NAMES, THINGS

FILLER = [
    "The weather stayed mild, although it rained at night.",
    "Many people came to the square because the shops were open.",
    "A band played while the children danced.",
    "Nobody knew when the road would close.",
]
EXTRACTOR = (
    "--task edu_extraction --arch edu_gat --criterion edu_cross_entropy --graph-heads 2 --graph-head-size 8 "
    "--span-hidden-size 8 --optimizer adam --lr 5e-3 --batch-size 8 --required-batch-size-multiple 1 "
    "--no-epoch-checkpoints --log-format json --log-interval 1"
)


def reports(count, seed):
    """One clause, anywhere in the article, tells of a theft. That clause is the summary."""
    chance, records = random.Random(seed), []
    for number in range(count):
        news = f"{chance.choice(NAMES)} stole a {chance.choice(THINGS)} from the Café Zoë"
        sentences = chance.sample(FILLER, 3)
        sentences.insert(chance.randint(0, 3), f"{news} after the guards had left.")
        records.append({"id": f"{seed}-{number}", "article": " ".join(sentences), "highlights": news})
    return records


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def random_annotation(text, chance):
    words = [match.span() for match in re.finditer(r"\S+", text)]
    cuts = [0, *(n for n in range(1, len(words)) if chance.random() < 0.4), len(words)]
    edus = [(words[a][0], words[b - 1][1]) for a, b in pairwise(cuts)]
    cuts = [0, *(n for n in range(1, len(edus)) if chance.random() < 0.4), len(edus)]
    sentences = [(edus[a][0], edus[b - 1][1]) for a, b in pairwise(cuts)]
    order = chance.sample(range(len(edus)), len(edus))
    heads = [None] * len(edus)
    for place, edu in enumerate(order[1:], 1):
        heads[edu] = chance.choice(order[:place])
    entities = [sorted(chance.sample(words, 2)) for _ in range(len(words) // 6)]
    return Annotation(sentences, edus, heads, entities, [])


def save_encoder(folder, kind="bert", positions=40, **settings):
    """`bert` has a lower-casing WordPiece tokenizer, and the others a byte-level one."""
    import tokenizers
    import transformers

    texts = [record["article"] for record in reports(40, 0)]
    if kind == "bert":
        backend, names = tokenizers.BertWordPieceTokenizer(), ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
        words = {word for text in texts for word in re.findall(r"\w+|\S", backend.normalizer.normalize_str(text))}
        letters = [start + letter for start in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz0123456789"]
        backend = tokenizers.BertWordPieceTokenizer({w: n for n, w in enumerate([*names, *sorted({*words, *letters})])})
    else:
        backend, names = tokenizers.ByteLevelBPETokenizer(trim_offsets=True), ["<pad>", "<s>", "</s>", "<unk>"]
        backend.train_from_iterator(texts, vocab_size=420, special_tokens=names, show_progress=False)
        backend.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 1))
    tokens = dict(zip(["pad_token", "cls_token", "sep_token", "unk_token"], names, strict=True))
    tokenizer = tokenizers.Tokenizer.from_str(backend.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **tokens).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    sizes |= {"vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": positions, "pad_token_id": 0}
    sizes |= {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "initializer_range": 0.2}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **sizes | settings)
    build = transformers.AutoModelForSequenceClassification if "id2label" in settings else transformers.AutoModel
    build.from_config(config).save_pretrained(folder)
    return folder
