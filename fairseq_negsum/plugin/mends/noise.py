"""Warnings about fairseq's use of newer libraries, which users can do nothing about."""

import warnings

_MESSAGES = (
    r"\s*The version_base parameter is not specified",
    r"hydra\.experimental\.\w+\(\) is no longer experimental",
    r"\s*The strict flag in the compose API is deprecated",
    r"\s*In 'config': Usage of deprecated keyword in package header",
    r"\s*'.*' is validated against ConfigStore schema with the same name",
    r"\s*Future Hydra versions will no longer change working directory",
    r"`torch\.cuda\.amp\.\w+\(args\.\.\.\)` is deprecated",
    r"Support for mismatched key_padding_mask and attn_mask is deprecated",
    r"'pin_memory' argument is set as true but no accelerator is found",
)


def silence_deprecations() -> None:
    for message in _MESSAGES:
        warnings.filterwarnings("ignore", message=message)
