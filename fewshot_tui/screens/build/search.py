"""One search over the intents, their descriptions, the examples and the saved tests."""

from typing import NamedTuple

from engine.project.project import Project, Row
from fewshot_tui.screens.dialogs.pick import Choice, Pick
from fewshot_tui.widgets.text import label_name


class Found(NamedTuple):
    row: Row
    """An intent is a row with no text."""
    is_test: bool = False


class Search(Pick[Found]):
    DEFAULT_CSS = "Search > #box { width: 96; } Search RowList { height: 16; max-height: 60vh; }"

    def __init__(self, project: Project) -> None:
        choices = [
            *(
                Choice(f"{i.name} · {i.description}" if i.description else i.name, Found(Row("", i.name)), "intent")
                for i in project.intents
            ),
            *(Choice(row.text, Found(row), label_name(row.label)) for row in project.rows()),
            *(Choice(row.text, Found(row, True), f"test for {label_name(row.label)}") for row in project.tests),
        ]
        super().__init__("Search", choices, placeholder="Words of an intent, an example or a saved test")
