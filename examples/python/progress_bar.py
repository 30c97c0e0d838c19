"""A progress bar for the examples that can take long on a CPU. Ctrl-C cancels the work."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import graft

Result = TypeVar("Result")

WIDTH = 40


def with_progress_bar(work: Callable[[], Result]) -> Result:
    """Does the work on another thread, while this one watches the default context."""
    context = graft.default_context()
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(work)
        try:
            while wait([future], timeout=0.2).not_done:
                share = context.progress()
                print(f"\r[{'#' * int(WIDTH * share):{WIDTH}}] {share:4.0%}", end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            context.cancel()
            raise
        finally:
            print(f"\r{'':{WIDTH + 7}}\r", end="", file=sys.stderr)
        return future.result()
