"""A synthetic corpus, and models small enough to learn it in seconds."""

import json
import random

import torch

from fairseq_negsum import register
from tests.support.commands import fairseq

NAMES = ["Anna", "Boris", "Clara", "David", "Emma", "Felix"]
THINGS = ["cake", "lamp", "tent", "map", "radio", "ladder"]
SMALL_TALK = ["Hello there!", "How are you?", "Thanks a lot.", "That is nice.", "See you soon."]

TASK = "--task negcue_summarization"
CRITERION = "--criterion unlikelihood_cross_entropy"
TRANSFORMER = (
    "--arch transformer --share-all-embeddings --encoder-layers 1 --decoder-layers 1 --encoder-embed-dim 32 "
    "--decoder-embed-dim 32 --encoder-ffn-embed-dim 64 --decoder-ffn-embed-dim 64 --encoder-attention-heads 4 "
    "--decoder-attention-heads 4"
)
OPTIMIZER = (
    "--optimizer adam --lr 5e-3 --required-batch-size-multiple 1 --no-epoch-checkpoints --log-format json "
    "--log-interval 1"
)


def errands(count, seed):
    """One turn says who brings what. In every fifth dialogue it shares no bigram with the summary."""
    chance = random.Random(seed)
    records = []
    for number in range(count):
        (bringer, other), thing = chance.sample(NAMES, 2), chance.choice(THINGS)
        thing += " today" if number % 5 == 1 else ""
        promise = f"One {thing} coming up." if number % 5 == 4 else f"I will bring the {thing}."
        turns = [f"{other}: {line}" for line in chance.sample(SMALL_TALK, chance.randint(1, 2))]
        turns.insert(chance.randint(0, len(turns)), f"{bringer}: {promise}")
        summary = f"{bringer} will bring the {thing}."
        records.append({"id": f"{seed}-{number}", "dialogue": "\r\n".join(turns), "summary": summary})
    return records


def write_json(path, records):
    path.write_text(json.dumps(records), encoding="utf-8")
    return path


def save_huggingface_bart(folder, specials=("<s>", "<pad>", "</s>", "<unk>"), **settings):
    """As in the real BART, the embeddings are not in GPT-2's order, and end in a filler and <mask>."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import BartConfig, BartForConditionalGeneration

    folder.mkdir(exist_ok=True)
    bpe = ByteLevelBPETokenizer()
    texts = [text for record in errands(200, 0) for text in (record["dialogue"], record["summary"])]
    bpe.train_from_iterator(texts, vocab_size=380, show_progress=False)
    bpe.save_model(str(folder))
    subwords = sorted(bpe.get_vocab())
    random.Random(0).shuffle(subwords)
    ids = {token: id_ for id_, token in enumerate([*specials, *subwords, "madeupword0000", "<mask>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "max_position_embeddings": 128, "init_std": 0.1}
    for stack in ("encoder", "decoder"):
        sizes |= {f"{stack}_attention_heads": 2, f"{stack}_ffn_dim": 48}
    special_ids = {"bos_token_id": ids["<s>"], "pad_token_id": ids["<pad>"], "eos_token_id": ids["</s>"]}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=len(ids), **(sizes | special_ids | settings))
    BartForConditionalGeneration(config).save_pretrained(folder)
    return folder


def train(data, save_dir, *flags):
    """Later flags override earlier ones."""
    return fairseq("train", data, TASK, CRITERION, OPTIMIZER, "--save-dir", save_dir, *flags)


def weights(checkpoint):
    register()
    state = torch.load(checkpoint)["model"]
    return {key: value for key, value in state.items() if not key.endswith("_float_tensor")}


def assert_same_weights(first, second, tolerance=0.0):
    torch.testing.assert_close(
        weights(first / "checkpoint_last.pt"), weights(second / "checkpoint_last.pt"), rtol=0, atol=tolerance
    )
