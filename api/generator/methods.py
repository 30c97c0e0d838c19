"""How the functions become methods, in the same way in every binding that has classes."""

from dataclasses import dataclass, replace

from .description import RESULT, Api, Argument, Function

# Each binding manages handles, errors and host memory by hand.
BY_HAND = {"version", "last_error", "release", "context_create", "context_close"}
BY_HAND |= {"array_context", "array_upload", "array_download"}
RENAMED = {"copy": "copy_to"}


@dataclass(frozen=True)
class Method:
    function: Function
    name: str  # in snake case
    subject: Argument | None  # `this`; None for a free function
    taken: tuple[Argument, ...]  # without the subject and `out`
    returned: Argument | None
    also_returned: tuple[Argument, ...]  # through reference parameters

    @property
    def owner(self) -> str:
        return self.subject.type if self.subject else ""

    def split(self, *, relative_defaults: bool = False) -> tuple[list[Argument], list[Argument]]:
        """The required arguments, and the trailing ones that may be left out.

        Where one argument cannot stand in for another, the other's own default does.
        """
        required, defaulted = list(self.taken), list[Argument]()
        while required:
            last = required[-1]
            if self.is_relative(last) and not relative_defaults:
                last = replace(last, default=next(other.default for other in required if other.name == last.default))
            if last.default is None and not last.optional:
                break
            required.pop()
            defaulted.insert(0, last)
        return required, defaulted

    def is_relative(self, argument: Argument) -> bool:
        """Whether its default is another argument."""
        return any(argument.default == other.name and argument.type == other.type for other in self.taken)


def _name(api: Api, function: Function, owner: str) -> str:
    """array_slice is an array's `slice`; array_create_host is a context's `create_host_array`."""
    noun = next((name for name in api.handles if function.name.startswith(f"{name}_")), None)
    rest = function.name.removeprefix(f"{noun}_")
    if noun == owner:
        return rest
    return f"{rest}_{noun}" if owner and noun else RENAMED.get(function.name, function.name)


def as_method(api: Api, function: Function) -> Method:
    taken = [argument for argument in function.arguments if not argument.is_returned and argument not in RESULT]
    given = [argument for argument in function.arguments if argument.is_returned]
    subject = taken.pop(0) if taken and taken[0].type in api.handles and not taken[0].length else None
    # A null address suits only an empty array, so callers must spell it out.
    taken = [replace(argument, optional=False) if argument.type == "pointer" else argument for argument in taken]
    returned = given.pop(-1 if function.result else 0) if given else None
    name = _name(api, function, subject.type if subject else "")
    return Method(function, name, subject, tuple(taken), returned, tuple(given))


def methods(api: Api) -> list[Method]:
    return [as_method(api, function) for function in api.functions if function.name not in BY_HAND]
