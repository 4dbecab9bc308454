"""What is said on standard error while results come."""

import logging
from collections.abc import Iterable, Iterator

from fairseq_negsum.outputs.results import Result

logger = logging.getLogger(__name__)


def reported(results: Iterable[Result], verb: str, *, with_bar: bool = True) -> Iterator[Result]:
    """Each failure is logged. A single input gets no bar."""
    from tqdm import tqdm

    with tqdm(desc=verb, unit=" inputs", delay=5, disable=not with_bar) as progress:
        for count, result in enumerate(results, 1):
            if "error" in result:
                logger.error("%s", result["error"])
            yield result
            if count > 1:
                progress.update(count - progress.n)
