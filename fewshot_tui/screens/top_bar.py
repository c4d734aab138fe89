"""The header: the file and whether it is saved, the tabs, and the project's size."""

from textual import events
from textual.content import Content

from engine.text import counted
from fewshot_tui.screens.tabs import TABS
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import View
from fewshot_tui.widgets.text import cell, plain, spread


class TopBar(View):
    ALLOW_SELECT = False
    DEFAULT_CSS = "TopBar { dock: top; height: 1; background: $surface; text-wrap: nowrap; }"

    def state_changed(self, change: Change) -> None:
        self.refresh()

    def _tabs(self) -> dict[str, Content]:
        return {
            name: Content.styled(f" {tab.key} {tab.title} ", "bold $background on $primary")
            if name == self.main.tab_name
            else Content.assemble((f" {tab.key} ", "$muted"), f"{tab.title} ")
            for name, tab in TABS.items()
        }

    def _side(self) -> int:
        """The width on each side of the tabs."""
        return max(0, self.size.width - sum(label.cell_length for label in self._tabs().values())) // 2

    def _file(self, width: int) -> Content:
        state = self.state
        status = plain(" · saved" if state.saved else " · saving", "$muted")
        if state.file_error:
            status = plain(" · unreadable", "bold $error")
        name = plain(state.path.name, "bold").truncate(max(1, width - status.cell_length - 2), ellipsis=True)
        return cell(Content.assemble(" ", name, status), width)

    def _summary(self, width: int) -> Content:
        state = self.state
        intents = state.project.intents
        parts = [plain(counted(len(intents), "intent"), "$muted")]
        if examples := sum(len(intent.examples) for intent in intents):
            parts.append(plain(counted(examples, "example"), "$muted"))
        if state.progress:
            stage, done, total = state.progress
            parts.append(plain(f"{stage} {done / max(1, total):.0%}", "$primary"))
        elif state.problems.total:
            parts.append(plain(counted(state.problems.total, "problem"), "$warning"))
        while (line := plain(" · ", "$muted").join(parts)).cell_length > width - 2 and len(parts) > 1:
            parts.pop(-2 if len(parts) > 2 else 0)
        return spread("", line + " ", width)

    def render(self) -> Content:
        side = self._side()
        return Content.assemble(self._file(side), *self._tabs().values(), self._summary(side))

    async def on_click(self, event: events.Click) -> None:
        column = self._side()
        for name, label in self._tabs().items():
            if column <= event.x < column + label.cell_length:
                await self.main.show_tab(name)
            column += label.cell_length
