"""The saved tests, and the edits to them."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.content import Content

from engine.evaluation.evaluation import Case
from engine.project import edits
from engine.project.limits import clean_text
from engine.project.project import Project
from fewshot_tui.screens.dialogs.ask import AskEdit, AskText
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.screens.evaluate.listing import Listing, case_account, case_line
from fewshot_tui.screens.evaluate.results import VISIT
from fewshot_tui.widgets.text import mark, plain, quoted


class SavedTests(Listing[Case]):
    TITLE = "Tests"
    BINDINGS = [
        Binding("n", "add", "new", tooltip="Add a saved test"),
        Binding("r", "reword", "reword", tooltip="Edit the text of the saved test"),
        Binding("m", "relabel", "intent", tooltip="Change the intent that the saved test expects"),
        Binding("delete,x", "delete", "delete", tooltip="Delete the saved test"),
        VISIT,
    ]

    def entries(self) -> tuple[Sequence[Case], str]:
        tests = self.watcher.tests
        return tests.cases if tests else (), "No saved tests. Press n to add one, or Ctrl+G on a probe in Build."

    def badge(self) -> Content:
        tests = self.watcher.tests
        failing = int((~tests.outcomes.right(self.threshold)).sum()) if tests else 0
        return super().badge() + (plain(f" ✘{failing:,}", "$error") if failing else "")

    def draw(self, item: Case, width: int) -> Content:
        passes = item.right(self.threshold)
        news = Content()
        if self.watcher.moved:
            word = ("mended" if passes else "broke") if item.text in self.watcher.moved else ""
            news = plain(word.ljust(7), "bold $success" if passes else "bold $error")
        return Content.assemble(mark(passes), " ", news, case_line(item, self.threshold, width - 2 - news.cell_length))

    def describe(self, item: Case) -> Content:
        return case_account(item, self.threshold)

    async def visit(self, item: Case) -> None:
        await self.main.show_probe(item.text)

    def action_add(self) -> None:
        def typed(text: str | None) -> None:
            def picked(choice: Picked | None) -> None:
                if text and choice:
                    self.state.edit("add a test", lambda project: edits.add_test(project, text, choice.label))

            if text is not None:
                self.app.push_screen(PickIntent("The verdict that it must get", self.state.project, text), picked)

        self.selected()
        prompt = "Type something that a user might say. Tests are checked after every edit, and never learned from."
        self.app.push_screen(AskText("New test", prompt, check=lambda text: clean_text(text, "a test")), typed)

    def action_reword(self) -> None:
        if case := self.selected():

            def reword(project: Project, text: str) -> Project:
                return edits.edit_test(project, case.row, text, case.label)

            self.app.push_screen(AskEdit(self.state, "edit a test", reword, title="Edit the test", value=case.text))

    def action_relabel(self) -> None:
        if (case := self.selected()) is None:
            return

        def picked(choice: Picked | None) -> None:
            if choice:
                self.state.edit("edit a test", lambda p: edits.edit_test(p, case.row, case.text, choice.label))

        dialog = PickIntent("The verdict that it must get", self.state.project, case.text, first=(case.label,))
        self.app.push_screen(dialog, picked)

    def action_delete(self) -> None:
        if case := self.selected():
            self.state.edit(
                f"delete the test {quoted(case.text)}",
                lambda project: edits.delete_test(project, case.row),
                lambda: self.app.notify(f"Deleted the test {quoted(case.text)}. Ctrl+Z brings it back.", timeout=3),
            )
