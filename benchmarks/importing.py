"""Time `fewshot import` on 100,000 rows in each format, whole process: python -m benchmarks.importing DATA_DIR"""

import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import fewshot
from engine.formats.exporting import prepare
from engine.formats.reading import read_rows
from engine.project.file import read_project
from engine.project.project import Project, Row

ROWS = 100_000
INTENTS = 500


def _rows(data: Path) -> list[Row]:
    """Real sentences, numbered so that none is dropped as a repeat."""
    texts = [row.text for path in sorted(data.glob("intents/test/*/test.jsonl")) for row in read_rows(path)]
    numbered = enumerate(islice(cycle(texts), ROWS))
    return [Row(f"{text} {number}", f"intent_{number * INTENTS // ROWS}") for number, text in numbered]


def _write_files(rows: list[Row], folder: Path) -> dict[str, Path]:
    import openpyxl

    project, files = Project.from_rows(rows), {}
    for name in ("a.jsonl", "a.csv", "a.yml", "a.json"):
        export = prepare(project, folder / name)
        files[export.writer.title] = folder / name
        (folder / name).write_bytes(export.data)
    intents = [{"intent": i.name, "examples": [{"text": text} for text in i.examples]} for i in project.intents]
    files |= {"Watson JSON": folder / "watson.json", "fastText": folder / "a.txt", "Excel": folder / "a.xlsx"}
    files["Watson JSON"].write_text(json.dumps({"intents": intents}, indent=2))
    files["fastText"].write_text("".join(f"__label__{label} {text}\n" for text, label in rows), "utf-8")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (Row._fields, *rows):
        sheet.append(tuple(row))
    book.save(files["Excel"])
    return files


def main(data: Path) -> None:
    print(f"| {ROWS:,} rows of | MB | Into a new project, s | Again, with nothing new, s |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for title, file in _write_files(_rows(data), Path(folder)).items():
            into = file.with_name(f"{file.name}.toml")
            first, again = (fewshot("import", file, "--into", into).seconds for _ in range(2))
            if (count := sum(1 for _ in read_project(into).rows())) != ROWS:
                raise SystemExit(f"{title}: {count:,} rows were imported")
            print(f"| {title} | {file.stat().st_size / 1e6:.1f} | {first:.1f} | {again:.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
