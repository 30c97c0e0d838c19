"""Times Graft's side of every row with two libraries. Each has a process of its own, and they take turns."""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from .families import family, on_device

LEAST_RATIO = 0.97
TURNS, MOST_TURNS = 2, 10


def _offer_rows(parent: Connection, name: str, prefix: str) -> None:
    """Sends each row's name when it is ready, and then its time as often as it is asked."""
    module = family(name)
    for row in getattr(module, prefix + "rows", getattr(module, prefix + "cells", tuple))():
        if row.ours:
            parent.send(row.name)
            while parent.recv():
                parent.send(float(row.ours()))


def _serve(parent: Connection, library: str, prefix: str) -> None:
    if library:
        path = Path(library).resolve()
        os.environ["GRAFT_LIBRARY"] = str(path)
        if (path.parent / "__init__.py").exists():  # A library in an installed wheel runs with that wheel's Python.
            sys.path.insert(0, str(path.parents[1]))
    with on_device():
        while name := parent.recv():
            try:
                _offer_rows(parent, name, prefix)
                parent.send(None)
            except Exception:
                parent.send(RuntimeError(f"with {library or 'this library'}:\n{traceback.format_exc()}"))


class _Side:
    def __init__(self, library: str, prefix: str) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, library, prefix), daemon=True).start()
        theirs.close()
        self._in_family = False

    def begin(self, name: str) -> None:
        """Leaves what remains of the last family."""
        while self._in_family:
            self.move_on()
            self.answer()
        self._pipe.send(name)
        self._in_family = True

    def answer(self) -> object:
        answer = self._pipe.recv()
        self._in_family = isinstance(answer, (str, float))
        return answer

    def time(self) -> float:
        self._pipe.send(True)
        if isinstance(answer := self.answer(), float):
            return answer
        raise RuntimeError(answer)

    def move_on(self) -> None:
        self._pipe.send(False)


def _best_times(this: _Side, other: _Side) -> tuple[float, float]:
    """Noise only adds time, so a row that seems slower gets more turns."""
    ours = theirs = float("inf")
    for turn in range(1, MOST_TURNS + 1):
        ours, theirs = min(ours, this.time()), min(theirs, other.time())
        if turn >= TURNS and theirs / ours >= LEAST_RATIO:
            break
    return ours, theirs


def _rows(name: str, this: _Side, other: _Side) -> Iterator[tuple[object, float, float]]:
    this.begin(name)
    other.begin(name)
    # Neither is timed until both have made the row ready.
    while any(ready := (this.answer(), other.answer())):
        if ready[0] != ready[1]:
            raise RuntimeError("\n".join(map(str, ready)))
        yield ready[0], *_best_times(this, other)
        this.move_on()
        other.move_on()


def compare(library: str, names: Sequence[str], prefix: str) -> int:
    """Prints the other library's time over this one's. Gives 1 if a row has lost more than it may, or was not timed."""
    sides = _Side("", prefix), _Side(library, prefix)
    print("| Work | This library (ms) | The other (ms) | Ratio |\n|---|---|---|---|")
    timed, slower, broken = 0, [], []
    for name in names:
        try:
            for row, ours, theirs in _rows(name, *sides):
                timed += 1
                print(f"| {row} | {ours:.4g} | {theirs:.4g} | {theirs / ours:.3f} |", flush=True)
                if theirs / ours < LEAST_RATIO:
                    slower.append(f"{row}: {theirs / ours:.3f}")
        except RuntimeError as error:
            print(error, file=sys.stderr)
            broken.append(f"{name}: failed")
    print(f"\nOf {timed} rows, {len(slower)} are under {LEAST_RATIO}", *slower, *broken, sep="\n")
    return int(bool(slower or broken or not timed))
