"""Usage, in tools: python -m bench.publish OUTPUT... Puts the tables into docs/speed.md, and draws the chart.

There, a line `<!-- bench: HEADING... -->` stands above each table, and names the parts of the output that it joins.
"""

import re
import sys
from pathlib import Path

from . import chart

PLACE = re.compile(r"^(<!-- bench: (.+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def tables_in(output: str) -> dict[str, list[str]]:
    parts = (part.splitlines() for part in re.split("^# ", output, flags=re.MULTILINE)[1:])
    return {heading: [line for line in lines if line.startswith("|")] for heading, *lines in parts}


def main() -> None:
    tables = tables_in("".join(Path(name).read_text(encoding="utf-8") for name in sys.argv[1:]))

    def filled(place: re.Match[str]) -> str:
        if missing := [heading for heading in place[2].split() if heading not in tables]:
            sys.exit(f"The page's figures must all come from one run, and this one lacks {', '.join(missing)}")
        first, *others = (tables[heading] for heading in place[2].split())
        return place[1] + "".join(f"{line}\n" for line in first + [row for table in others for row in table[2:]])

    page = chart.DOCS / "speed.md"
    page.write_text(PLACE.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")
    chart.draw()


if __name__ == "__main__":
    main()
