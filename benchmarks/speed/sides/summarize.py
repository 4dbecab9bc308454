"""usage: summarize transformers|ctranslate2 MODEL CTRANSLATE2_MODEL SOURCES. As their manuals show it."""

import json
import os
import sys
from pathlib import Path

from transformers import AutoTokenizer

BATCH = 16
engine, model, converted, sources = sys.argv[1:]
texts, tokenizer = json.loads(Path(sources).read_bytes()), AutoTokenizer.from_pretrained(model)
if engine == "transformers":
    from transformers import BartForConditionalGeneration

    bart, order = BartForConditionalGeneration.from_pretrained(model), sorted(texts, key=len)
    found = {}
    for batch in (order[start : start + BATCH] for start in range(0, len(order), BATCH)):
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        found |= zip(batch, bart.generate(**inputs).tolist(), strict=True)
    outputs = [found[text] for text in texts]
else:
    import ctranslate2

    translator = ctranslate2.Translator(converted, intra_threads=int(os.environ["OMP_NUM_THREADS"]))
    results = translator.translate_batch(
        [tokenizer.convert_ids_to_tokens(tokenizer.encode(text, truncation=True)) for text in texts],
        [["<s>"]] * len(texts),
        max_batch_size=BATCH,
        beam_size=4,
        no_repeat_ngram_size=3,
        min_decoding_length=3,
        max_decoding_length=100,
    )
    outputs = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
for ids in outputs:
    print(" ".join(tokenizer.decode(ids, skip_special_tokens=True).split()))
