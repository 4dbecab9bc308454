"""usage: chat SOURCES. Flan-T5-large as transformers' manual shows it, in batches of similar length."""

import json
import sys
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

NAME, BATCH = "google/flan-t5-large", 8
tokenizer, model = AutoTokenizer.from_pretrained(NAME), AutoModelForSeq2SeqLM.from_pretrained(NAME)
texts = sorted(json.loads(Path(sys.argv[1]).read_bytes()), key=len)
prompts = [f"Dialogue: {text}\nWhat was going on in that conversation?" for text in texts]
for start in range(0, len(prompts), BATCH):
    inputs = tokenizer(prompts[start : start + BATCH], padding=True, return_tensors="pt")
    output = model.generate(**inputs, num_beams=4, max_new_tokens=100, early_stopping=True)
    print(*tokenizer.batch_decode(output, skip_special_tokens=True), sep="\n")
