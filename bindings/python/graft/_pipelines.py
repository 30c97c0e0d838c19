"""Recording calls, and running them again. docs/pipelines.md has the rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw
from ._contexts import Context, default_context
from ._errors import RecordingError
from ._handle import Handle

if TYPE_CHECKING:
    from ._view import Lender, View

__all__ = ["Pipeline", "Profile", "profile", "record"]


class Pipeline(Handle):
    """Recorded calls, from `graft.record`. Calling it runs them again."""

    __slots__ = ("_lenders", "context")

    def __init__(self, context: Context) -> None:
        super().__init__(1)
        self.context = context
        self._lenders: set[Lender] = set()  # of the foreign memory that it uses

    def __enter__(self) -> Pipeline:
        if self._key != 1:
            raise RecordingError("this pipeline has been recorded already: call graft.record() for another")
        _raw.record_begin(self.context)
        self._lenders = set(self.context._lenders)
        self.context._borrowers.add(self)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self.context._borrowers.discard(self)
        self._key = _raw.record_end(self.context)
        if failure is None:
            self._keep_only_used_lenders()
        else:
            self.release()

    def _keep_only_used_lenders(self) -> None:
        self._lenders = {lender for lender in self._lenders if _raw.pipeline_uses(self, lender)}

    def _recorded(self) -> Pipeline:
        if self._key == 1 and self in self.context._borrowers:
            raise RecordingError("the pipeline is still being recorded: use it after its with block")
        return self

    def run(self) -> None:
        """Queues the calls again. It reads the inputs as they are now, and overwrites the outputs."""
        _raw.pipeline_run(self._recorded())

    __call__ = run

    def set_array(self, recorded: View, replacement: View) -> None:
        """Lets an array of the same type, shape and strides stand for a recorded one. Recorded views follow."""
        _raw.pipeline_set_array(self._recorded(), recorded, replacement)
        self._lenders |= {replacement._owner} if replacement._owner else set()
        self._keep_only_used_lenders()

    def explain(self) -> str:
        """Lists the steps after fusion, and their launches."""
        return _raw.pipeline_explain(self._recorded())


def record(context: Context | None = None) -> Pipeline:
    """`with graft.record() as pipeline:` runs this thread's calls in the block, and remembers them."""
    return Pipeline(context or default_context())


class Profile(Handle):
    """What the calls in a `with graft.profile() as p:` block have cost."""

    __slots__ = ("context",)

    def __init__(self, context: Context) -> None:
        super().__init__(1)
        self.context = context

    def __enter__(self) -> Profile:
        _raw.profile_begin(self.context)
        self.release()
        return self

    def __exit__(self, *exception: object) -> None:
        self._key = _raw.profile_end(self.context)

    def _ended(self) -> Profile:
        if self._key == 1:
            raise RecordingError("the profile has not ended: read it after its with block")
        return self

    def table(self) -> str:
        """Each call's host and device time, launches, bytes copied, compilations and waits."""
        return _raw.profile_table(self._ended())

    def trace(self) -> str:
        """The calls on a timeline, as JSON to save and open in Perfetto."""
        return _raw.profile_trace(self._ended())


def profile(context: Context | None = None) -> Profile:
    """`with graft.profile() as p:` times every thread's calls on a context."""
    return Profile(context or default_context())
