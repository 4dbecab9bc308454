"""For a side that times its own work, without its imports."""

import json
import time
from collections.abc import Callable


def report(work: Callable[[], object]) -> None:
    start = time.perf_counter()
    result = work()
    print(json.dumps({"seconds": time.perf_counter() - start, "result": result}))
