"""Loads from the Hugging Face hub, or a folder in its layout, with one clear line when that fails."""

from pathlib import Path
from typing import Any

from fairseq_negsum.errors import NegsumError, first_line


def from_pretrained(class_name: str, name: str, **options: Any) -> Any:
    """`transformers.<class_name>.from_pretrained`, quietly, and never running code that the model ships."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, class_name).from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # Its errors come from the hub, HTTP, JSON, safetensors and torch.
        what = (
            "this folder does not hold a whole Hugging Face model"
            if Path(name).is_dir()
            else "there is no such folder, and no model of this name could be downloaded"
        )
        raise NegsumError(f"{name}: {what} ({first_line(error)})") from error
