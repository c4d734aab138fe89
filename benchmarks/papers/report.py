"""`python -m benchmarks.papers.report`: writes the stored results into the two papers' pages, as tables and plots."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import matplotlib

from benchmarks.comparison_tables import markdown
from benchmarks.papers import dba_report, oproto_report
from benchmarks.papers.results import RESULTS, read_results

DOCS = Path(__file__).resolve().parents[2] / "docs"
_PLACE = re.compile(r"(<!-- table: (\S+) -->\n)(?:\|.*\n)*")
_STEADY_SVG = {"svg.hashsalt": "fewshot-tui", "svg.fonttype": "none"}


def filled(page: str, tables: dict[str, list[list[str]]]) -> str:
    """The page with each table, header first, under the comment that names it."""
    return _PLACE.sub(lambda place: f"{place[1]}{markdown(tables[place[2]])}\n", page)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers.report", description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--docs", type=Path, default=DOCS)
    options = parser.parse_args(arguments)
    for paper, name, report in (("oproto", "o-proto", oproto_report), ("dba", "dba", dba_report)):
        results = read_results(options.results / f"{paper}.jsonl")
        page = options.docs / f"{name}.md"
        page.write_text(filled(page.read_text("utf-8"), report.tables(results)), "utf-8")
        with matplotlib.rc_context(_STEADY_SVG):
            for title, plot in report.plots(results).items():
                plot.savefig(options.docs / "images" / f"{name}-{title}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
