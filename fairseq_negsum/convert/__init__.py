"""Pretrained models to fairseq checkpoints."""

from fairseq_negsum import register

register()
