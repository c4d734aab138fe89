"""The main screen's tabs. Each is imported and built when it is first shown."""

from pkgutil import resolve_name
from typing import NamedTuple

from fewshot_tui.widgets.panel import Tab


class TabEntry(NamedTuple):
    title: str
    key: str
    source: str

    def load(self) -> type[Tab]:
        return resolve_name(self.source)


TABS = {
    "build": TabEntry("Build", "f2", "fewshot_tui.screens.build.tab:BuildTab"),
    "evaluate": TabEntry("Evaluate", "f3", "fewshot_tui.screens.evaluate.tab:EvaluateTab"),
    "adapt": TabEntry("Adapt", "f4", "fewshot_tui.screens.adapt.tab:AdaptTab"),
}
