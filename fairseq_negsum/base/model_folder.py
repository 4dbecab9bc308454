"""What all model folders have in common."""

from pathlib import Path
from typing import Any

from fairseq_negsum.base.manifest import MANIFEST_FILE, MODEL_KIND, checked_path, read_manifest

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.safetensors"


def model_manifest(model: str) -> dict[str, Any] | None:
    """None for a model that `negsum export` did not write."""
    if not Path(model, MANIFEST_FILE).is_file():
        return None
    manifest = read_manifest(Path(model), MODEL_KIND, FORMAT_VERSION)
    checked_path(Path(model), manifest, WEIGHTS_FILE)
    return manifest
