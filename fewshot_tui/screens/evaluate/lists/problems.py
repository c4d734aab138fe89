"""The list of problems, which are fixed one at a time or many at once."""

from collections.abc import Callable, Hashable, Sequence

from textual.binding import Binding
from textual.content import Content

from engine.evaluation.problems.fix_all import fix_all
from engine.evaluation.problems.problem import Kind, Problem, named
from engine.project import bulk, edits
from engine.project.project import Project, Row
from engine.text import counted
from fewshot_tui.screens.dialogs.ask import AskEdit
from fewshot_tui.screens.dialogs.pick import Choice, Pick, Picked
from fewshot_tui.screens.dialogs.row_edits import RowEdits
from fewshot_tui.screens.evaluate.lists.editable import EditableListing, row_bindings
from fewshot_tui.screens.evaluate.lists.fix_all import FixAll
from fewshot_tui.screens.evaluate.lists.listing import VISIT
from fewshot_tui.widgets.text import cell, label_name, plain, quoted

_GRAVE = Kind.UNREADABLE, Kind.CONFLICT, Kind.MISLABEL


class ProblemList(EditableListing[Problem]):
    TITLE = "Problems"
    HINTS = ("F", "fix all"), ("k", "keep"), ("m", "relabel"), ("r", "edit"), ("delete", "delete")
    BINDINGS = [
        Binding("f", "fix", "fix", tooltip="Fix the problem"),
        Binding("F", "fix_all", show=False, tooltip="Fix all problems of a kind, after a preview"),
        Binding("k", "keep", show=False, tooltip="Keep the labels as they are, and dismiss the problem"),
        Binding("b", "broad", show=False, tooltip="Mute the problem's intent, which is meant to be broad"),
        *row_bindings("the problem's example"),
        Binding("t", "make_tests", show=False, tooltip="Turn the problem's example into a saved test"),
        VISIT,
    ]

    def entries(self) -> tuple[Sequence[Problem], str]:
        problems = self.watcher.problems
        return (
            problems or (),
            "Not checked yet." if problems is None else "No problems found in the examples. Tab shows the mistakes.",
        )

    def key(self, item: Problem) -> Hashable:
        return item.key

    def text(self, item: Problem) -> str:
        return f"{item.kind} {item.message} {item.row.text}"

    def badge(self) -> Content:
        return plain(f" {len(self.rows.items):,}", "$warning" if self.rows.items else "$muted")

    def draw(self, item: Problem, width: int) -> Content:
        return cell(item.kind.value, 11, "$error" if item.kind in _GRAVE else "$warning") + plain(item.message)

    def describe(self, item: Problem) -> Content:
        fix = "choose the label that keeps it" if item.kind is Kind.CONFLICT else item.fix.description
        rest = item.message if len(item.message) > self.size.width - 14 else ""
        if item.kind is Kind.MISLABEL and item.fix.target and item.row.text not in item.message:
            # The message has only the start of a long text, which is too little to judge its label by.
            fix, rest = f"move from {label_name(item.row.label)} to {label_name(item.fix.target.label)}", item.row.text
        keys = [("f", fix)]
        keys += [("k", "keep as it is"), ("b", "mute its intent as broad")] * bool(item.doubted)
        parts = (
            Content.assemble((f"{key} ", "bold $primary"), plain(f"{does}. ", "$foreground")) for key, does in keys
        )
        return Content.assemble(*parts, plain(rest))

    async def visit(self, item: Problem) -> None:
        await self.main.show_example(item.row)

    def likely_labels(self, item: Problem) -> list[str | None]:
        return list(item.others)

    def edits(self) -> RowEdits:
        rows = dict.fromkeys(row for problem in self.rows.chosen for row in problem.examples)
        return RowEdits(self.state, self.rows, list(rows))

    def action_fix(self) -> None:
        if not (chosen := self.chosen()):
            return
        problem, fix = chosen[0], chosen[0].fix
        if chosen[1:]:
            self._preview({"marked": [problem for problem in chosen if problem.fix.target]})
        elif problem.kind is Kind.CONFLICT:
            self._pick_winner(problem)
        elif fix.question:
            title = "Fix the problem"
            dialog = AskEdit(self.state, fix.description, fix.edit, title=title, prompt=fix.question, value=fix.draft)
            self.app.push_screen(dialog)
        else:
            self._apply(chosen, fix.description, lambda project: fix.edit(project, ""))

    def action_fix_all(self) -> None:
        if self.chosen():
            listed = self.rows.rows.items
            self._preview({kind.value: [p for p in listed if p.kind is kind and p.fix.target] for kind in Kind})

    def _preview(self, groups: dict[str, list[Problem]]) -> None:
        def agreed(problems: Sequence[Problem] | None) -> None:
            if problems:
                self._apply(problems, f"fix {counted(len(problems), 'problem')}", lambda now: fix_all(now, problems))

        if groups := {name: group for name, group in groups.items() if group}:
            self.app.push_screen(FixAll(groups, self.rows.current.kind if self.rows.current else ""), agreed)
        else:
            self.notify("Each of these needs a choice or some words from you. Press f on one at a time.")

    def _pick_winner(self, problem: Problem) -> None:
        text, suggested = problem.fix.target or problem.row

        def picked(winner: Picked | None) -> None:
            if winner:
                description = f"keep {quoted(text)} under {named(winner.label)} alone"
                self._apply([problem], description, lambda now: bulk.teach_rows(now, [Row(text, winner.label)]))

        labels = dict.fromkeys((suggested, problem.row.label, *problem.others))
        choices = [Choice(label_name(label), Picked(label), "suggested" * (label == suggested)) for label in labels]
        self.app.push_screen(Pick("Which label keeps it?", choices, quoted(text, 200)), picked)

    def action_keep(self) -> None:
        if guesses := self._guesses():
            rows = list(dict.fromkeys(row for problem in guesses for row in problem.doubted))
            what = f"labels of {len(rows):,} examples" if rows[1:] else f"label of {quoted(rows[0].text)}"
            self._apply(guesses, f"confirm the {what}", lambda project: edits.confirm_examples(project, rows))

    def action_broad(self) -> None:
        def mute(project: Project) -> Project:
            for name in names:
                project = edits.set_broad(project, name, True)
            return project

        if guesses := self._guesses():
            names = dict.fromkeys(str(problem.row.label) for problem in guesses)
            muted = [problem for problem in self.rows.items if problem.doubted and problem.row.label in names]
            self._apply(muted, f"mark {', '.join(names)} as broad", mute)

    def _guesses(self) -> list[Problem]:
        chosen = self.chosen()
        if not (guesses := [problem for problem in chosen if problem.doubted]) and chosen:
            self.notify("Only a mislabel or an overlap is a guess that can be dismissed. Press f to fix this one.")
        return guesses

    def _apply(self, problems: Sequence[Problem], description: str, edit: Callable[[Project], Project]) -> None:
        def applied() -> None:
            done = {problem.key for problem in problems}
            self.watcher.list_problems([other for other in self.watcher.problems or () if other.key not in done])
            self.notify(f"Done: {description}. Ctrl+Z undoes it.", timeout=3)

        self.state.edit(description, edit, applied)
