"""api/promises.txt: every export's signature and every constant's value. Lines are added, and none may change."""

from pathlib import Path

from .c_header import c_type
from .description import Api

PATH = "api/promises.txt"


def outputs(api: Api) -> dict[str, str]:
    current = {f"{function.export}({', '.join(map(c_type, function.parameters))})" for function in api.functions}
    current |= {f"{value.constant} = {value.value}" for enum in api.enums.values() for value in enum.values}
    promised = (Path(__file__).parents[2] / PATH).read_text(encoding="utf-8").splitlines()
    if broken := [line for line in promised if line not in current]:
        raise SystemExit("Programs rely on these, so add a new function or constant instead:\n" + "\n".join(broken))
    return {PATH: "".join(f"{line}\n" for line in sorted(current))}
