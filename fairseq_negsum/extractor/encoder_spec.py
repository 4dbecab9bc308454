"""Everything about a Hugging Face encoder but its weights. It travels in folders and checkpoints."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.hub import from_pretrained, load_tokenizer

SPEC_FILE, TOKENIZER_FILE = "encoder.json", "tokenizer.json"


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    config: dict[str, Any]
    start_id: int
    end_id: int
    pad_id: int
    tokenizer_json: str

    @classmethod
    def fetch(cls, name: str) -> "EncoderSpec":
        config, tokenizer = from_pretrained("AutoConfig", name), load_tokenizer(name)
        end = _first(tokenizer.sep_token_id, tokenizer.eos_token_id)
        if end is None:
            raise NegsumError(f"{name}: its tokenizer has no token to end a sentence with")
        start, pad = _first(tokenizer.cls_token_id, tokenizer.bos_token_id), tokenizer.pad_token_id
        settings = json.loads(config.to_json_string(use_diff=False))
        settings.pop("_name_or_path", None)
        backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        backend.no_truncation()
        backend.no_padding()
        where = str(Path(name).resolve()) if Path(name).is_dir() else name
        return cls(where, settings, end if start is None else start, end, end if pad is None else pad, backend.to_str())

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> "EncoderSpec":
        return cls(**json.loads(files[SPEC_FILE]), tokenizer_json=files[TOKENIZER_FILE].decode())

    def files(self) -> dict[str, bytes]:
        spec = {name: getattr(self, name) for name in ("name", "config", "start_id", "end_id", "pad_id")}
        return {SPEC_FILE: json.dumps(spec, indent=1).encode(), TOKENIZER_FILE: self.tokenizer_json.encode()}

    def save(self, folder: Path) -> None:
        for name, content in self.files().items():
            (folder / name).write_bytes(content)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.tokenizer_json)
        tokenizer.encode_special_tokens = True  # Text such as [SEP] stays text.
        return tokenizer

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two encoders whose ids mean the same."""
        return hashlib.sha256(json.dumps(sorted(self.tokenizer.get_vocab().items())).encode()).hexdigest()[:16]


def _first(*ids: int | None) -> int | None:
    return next((id_ for id_ in ids if id_ is not None), None)
