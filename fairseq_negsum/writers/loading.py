"""From what the user names as the writer to that writer, which is loaded when it is first needed."""

import json
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from weakref import WeakValueDictionary

from fairseq_negsum.base import hub
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import ModelError, NegsumError, first_line
from fairseq_negsum.writers.writer import Writer

logger = logging.getLogger(__name__)

SMOLLM3, FLAN = "smollm3", "flan"
PINNED = ("HuggingFaceTB/SmolLM3-3B", "fcdab600285a1a9288ed2b08a38e2499bb9cca79")
_GIGABYTES = 5.0  # What SmolLM3 needs to run.
_loaded: WeakValueDictionary[tuple[str, Hardware], Writer] = WeakValueDictionary()


class Writers:
    """With no name, Flan-T5 writes what it can, and SmolLM3 the rest. A named one writes everything."""

    def __init__(self, name: str | None, endpoint: str | None, hardware: Hardware, fast: bool = False) -> None:
        if endpoint is not None and name is None:
            raise NegsumError("--endpoint needs --writer, with the name that the model has on that server")
        self.name, self.endpoint, self.hardware, self._fast = name, endpoint, hardware, fast

    @cached_property
    def follow_instructions(self) -> bool:
        """Does `large`? This loads no model."""
        if self.name is None:
            return (PINNED[0], self.hardware) in _loaded or _has_memory(self.hardware)
        return self.endpoint is not None or self.name == SMOLLM3 or (self.name != FLAN and is_decoder(self.name))

    def small(self, size: str = "chat") -> Writer:
        """`size` is `chat` or `chat-small`."""
        return self.large if self.name not in (None, FLAN) else _flan(size, self.hardware)

    @cached_property
    def large(self) -> Writer:
        with _no_inputs_fault():
            return self._load()

    def _load(self) -> Writer:
        if self.endpoint is not None:
            from fairseq_negsum.writers.endpoint import Endpoint

            return Endpoint(self.endpoint, self.name or "", self.hardware.threads)
        if self.follow_instructions:
            name, revision = PINNED if self.name in (None, SMOLLM3) else (self.name or "", None)
            return _local(name, revision, self.hardware)
        if self.name is None or self.name == FLAN:
            return _flan("chat", self.hardware)
        from fairseq_negsum.writers.seq2seq.loading import load_seq2seq
        from fairseq_negsum.writers.seq2seq.writer import EncoderDecoder

        return EncoderDecoder(self.name, load_seq2seq(self.name, self.hardware, self._fast))


@contextmanager
def _no_inputs_fault() -> Iterator[None]:
    try:
        yield
    except NegsumError as error:
        raise ModelError(str(error)) from error


def is_decoder(name: str) -> bool:
    """Whatever is wrong with it, but that it cannot be found, its loader says."""
    with suppress(OSError, ValueError, AttributeError, TypeError):
        with _no_inputs_fault():
            config = json.loads((hub.settings_folder(name, ["config.json"]) / "config.json").read_bytes())
        kinds = config.get("architectures") or ()
        return not config.get("is_encoder_decoder") and any(own.endswith("ForCausalLM") for own in kinds)
    return False


def _has_memory(hardware: Hardware) -> bool:
    from fairseq_negsum.base.memory import available_gigabytes

    if (hardware.device or "").startswith("cuda") or (free := available_gigabytes()) >= _GIGABYTES:
        return True
    logger.warning(
        "SmolLM3 needs %.0f GB of memory, and %.1f are free. So Flan-T5 writes, which often leaves out how things "
        "ended. --endpoint uses a server's model, and --writer smollm3 tries anyway",
        *(_GIGABYTES, free),
    )
    return False


def _flan(size: str, hardware: Hardware) -> Writer:
    from fairseq_negsum.writers.published import shared_model
    from fairseq_negsum.writers.seq2seq.writer import EncoderDecoder

    return EncoderDecoder(size, shared_model(size, hardware))


def _local(name: str, revision: str | None, hardware: Hardware) -> Writer:
    from fairseq_negsum.base.cache import cached
    from fairseq_negsum.writers.instruction.conversion import convert
    from fairseq_negsum.writers.instruction.local import Local

    load = partial(Local, name, hardware=hardware)
    if revision is None and Path(name).is_dir():  # A copy in the cache would outlive the user's private folder.
        logger.info("Converting %s, for this run", name)
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
                convert(name, None, Path(temporary))
                return load(Path(temporary))
        except OSError as error:
            cause = first_line(error)
            raise NegsumError(f"{name}: its copy cannot be written ({cause}). Name another place in TMPDIR") from error
    if (writer := _loaded.get((name, hardware))) is None:
        revision = revision or hub.settings_folder(name, ["config.json"]).name
        writer = _loaded[name, hardware] = cached(name, revision, "int8", partial(convert, name, revision), load)
    return writer
