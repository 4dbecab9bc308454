"""Exercises each part that an installation can lack."""

from fairseq_negsum.api import register
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.requirements import SPACY_MODEL, spacy_pipeline
from fairseq_negsum.base.terminal import show


def main(with_fairseq: bool) -> None:
    import torch

    nlp = spacy_pipeline()
    nlp("Ann took the train.")
    device = torch.cuda.get_device_name() if Hardware().for_torch().type == "cuda" else "no GPU"
    fairseq = f"fairseq {_check_fairseq()}, " if with_fairseq else ""
    show(f"{fairseq}torch {torch.__version__} ({device}), {SPACY_MODEL} {nlp.meta['version']}")


def _check_fairseq() -> str:
    register()
    import fairseq
    import numpy as np
    from fairseq import libbleu  # noqa: F401  (Compiled, and needed by fairseq-generate.)
    from fairseq.data.data_utils import batch_by_size

    batch_by_size(np.arange(4), lambda index: 3, max_tokens=6)  # Compiled against numpy.
    return str(fairseq.__version__)
