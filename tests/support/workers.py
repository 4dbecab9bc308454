"""For worker processes, which import this module and should not wait for torch."""

import time

from fairseq_negsum.base.workers import worker_number


def own_number(folder):
    """Waits for the other worker, so that one of them cannot do both jobs."""
    (folder / str(worker_number())).touch()
    for _ in range(300):
        if len(list(folder.iterdir())) < 2:
            time.sleep(0.1)
    return worker_number()
