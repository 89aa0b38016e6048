"""How many threads the search and the training may use."""

import os

LIMIT = "UBIU_THREADS"


def thread_count() -> int:
    """All cores that this process may use, unless the environment sets a limit."""
    wanted = os.environ.get(LIMIT, "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
