"""Turning a probe into an example, a counter-example or a saved test."""

from typing import TYPE_CHECKING

from textual.binding import Binding

from engine.project import edits
from engine.project.project import Project
from fewshot_tui.screens.dialogs.pick import Picked, PickIntent
from fewshot_tui.widgets.panel import View
from fewshot_tui.widgets.text import label_name, quoted

if TYPE_CHECKING:
    from engine.classifier.prediction import Prediction


class TeachDialog(PickIntent):
    BINDINGS = [
        Binding("enter", "accept", "add as an example", priority=True),
        Binding("ctrl+t", "as_test", "save as a test", priority=True),
    ]
    as_test = False

    def action_accept(self) -> None:
        self.as_test = False
        super().action_accept()

    def action_as_test(self) -> None:
        self.as_test = True
        super().action_accept()


def teach(view: View, text: str, prediction: "Prediction | None") -> None:
    ranked: list[str | None] = [name for name, _ in prediction.ranking] if prediction else []
    # The two likely answers lead: the closest intent, and none at all.
    first = [*ranked[:1], None, *ranked[1:]] if ranked else []
    dialog = TeachDialog("What should it be?", view.state.project, quoted(text, 130), first=first, allow_new=True)

    def picked(target: Picked | None) -> None:
        if not target:
            return
        name, as_test = label_name(target.label), dialog.as_test
        role = f"a test for {name}" if as_test else f"an example of {name}" if target.label else "a counter-example"

        def edit(project: Project) -> Project:
            return (edits.add_test if as_test else edits.teach)(target.within(project), text, target.label)

        view.state.edit(f"make {quoted(text)} {role}", edit, lambda: view.notify(f"Saved as {role}"))

    view.app.push_screen(dialog, picked)
