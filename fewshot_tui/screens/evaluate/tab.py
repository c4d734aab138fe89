"""Chooses what to measure on, keeps the measurement fresh, and sets the threshold from it."""

from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from engine.classifier.language import MULTILINGUAL_MODEL
from engine.evaluation.assessment import Request, measure
from engine.evaluation.evaluation import Evaluation, Source
from engine.evaluation.figures import percent
from engine.evaluation.metrics import Outcomes
from engine.paths import real_path
from engine.project.edits import set_test_file
from engine.text import counted
from fewshot_tui.job import Job
from fewshot_tui.screens.dialogs.pick_file import PickFile
from fewshot_tui.screens.evaluate.chart import Chart
from fewshot_tui.screens.evaluate.choices import Choices
from fewshot_tui.screens.evaluate.figures import Figures
from fewshot_tui.screens.evaluate.findings import LISTS, Findings
from fewshot_tui.screens.evaluate.goals import ask_accept_rate, ask_goal
from fewshot_tui.screens.evaluate.watcher import Watcher
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import Panel, Tab
from fewshot_tui.widgets.text import plain

SOURCES: tuple[Source, ...] = ("estimate", "tests", "file")


class EvaluateTab(Tab):
    HELP = (
        "Evaluate measures the classifier on your saved tests, on a labelled file, or, with neither, by an estimate: "
        "each example is tested on a classifier built without it, and left-out intents and generic sentences play "
        "the part of out-of-domain text.\n\n"
        "Each text is answered, asked about or rejected. Served is the share of in-domain text that is answered "
        "right, or asked about with the right intent among the options. G finds the thresholds for a goal such as "
        "95% of answers right.\n\n"
        "Accuracy is the share of in-domain text whose top intent is right, and CER (class error rate) is the rest. "
        "F1 joins an intent's precision and recall; macro F1 is its mean over the intents. FRR (false rejection rate) "
        "is the share of in-domain text that is rejected, FAR (false acceptance rate) the share of out-of-domain text "
        "that is accepted. Raising the threshold trades FAR for FRR. EER (equal error rate) is their value where "
        "they meet, marked ◆, and combined CER is the share of in-domain text that is wrong or rejected there.\n\n"
        "In the lists, Space marks a row and Ctrl+A all that are listed; the keys then act on every marked row."
    )
    PANELS = LISTS
    SCOPED_CSS = False
    DEFAULT_CSS = """
    EvaluateTab > #notes { height: auto; max-height: 3; padding: 0 1; color: $warning; }
    EvaluateTab > Horizontal { height: 3fr; min-height: 12; max-height: 24; }
    EvaluateTab > Findings { height: 2fr; }
    EvaluateTab #figures { width: 61; }
    .-narrow EvaluateTab #figures { width: 45; }
    .-short EvaluateTab > Horizontal { height: 12; }
    .-short EvaluateTab > #notes { max-height: 2; }
    .-short Listing > .detail { height: 2; border-top: none; background: $surface; }
    """
    BINDINGS = [
        Binding("tab", "turn(1)", "list", tooltip="Show the next list"),
        Binding("shift+tab", "turn(-1)", show=False),
        Binding("right", "screen.nudge(0.01)", "threshold", key_display="←→"),
        Binding("left", "screen.nudge(-0.01)", show=False),
        Binding("g", "goal", "goal", tooltip="Set the thresholds for a goal, such as 95% of answers right"),
        Binding("e", "equal_error", show=False, tooltip="Set the threshold to the equal-error point"),
        Binding("a", "accept_rate", show=False, tooltip="Set the threshold to a chosen false-accept rate"),
        Binding("s", "next_source", "source", tooltip="Switch between the estimate, the saved tests and the file"),
        Binding("o", "open", show=False, tooltip="Measure on a labelled file"),
        Binding("O", "forget_file", show=False, tooltip="Forget the labelled file"),
        Binding("slash", "filter", show=False, tooltip="Filter the list"),
        *(
            Binding(str(at + 1), f"list({at})", show=False, tooltip=f"Show the list: {kind.TITLE}")
            for at, kind in enumerate(LISTS)
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.source: Source = "estimate"
        self._file: Path | None = None
        self._newly_opened = False
        self._measured: Evaluation | None = None
        """The last result of the job. The watcher measures the saved tests."""
        self._status = ""
        self._job = Job(self, self._report)
        self._sources = Choices(self._clicked)
        self._notes = Static(id="notes")
        self._figures, self._chart, self._findings = Figures(), Chart(), Findings()
        self._figures_panel = Panel(self._figures, id="figures")

    def compose(self) -> ComposeResult:
        if remembered := self.state.project.test_file:
            self._file = self.state.path.parent / remembered
        self._choose("file" if remembered else "tests" if self.state.project.tests else "estimate")
        yield self._sources
        yield self._notes
        with Horizontal():
            yield self._figures_panel
            yield Panel(self._chart, title="Which threshold is best?")
        yield self._findings

    @property
    def evaluation(self) -> Evaluation | None:
        if self.state.predictor is None:
            return None
        return self.screen.query_one(Watcher).tests if self.source == "tests" else self._measured

    @property
    def _request(self) -> Request:
        return Request(self._file if self.source == "file" else None, estimate=self.source == "estimate")

    @property
    def _busy(self) -> bool:
        """Whether the figures on screen are about to be replaced."""
        running = self.screen.query_one(Watcher).testing if self.source == "tests" else self._job.running
        return running or (not self.state.fit_error and not self.state.is_fitted)

    def state_changed(self, change: Change) -> None:
        if Change.SCORES in change:
            self._measure()
        self._draw()

    def _measure(self) -> None:
        project, predictor = self.state.fitted, self.state.predictor
        self._job.cancel()
        self._status = ""
        if project is None or predictor is None:
            return
        if self.source != "tests":
            self._job.start(partial(measure, project, predictor, self._request), self._arrived, self._failed)

    def _report(self, stage: str, done: int, total: int) -> None:
        self._status = f"{stage} {done / max(1, total):.0%}"
        self._draw_sources()

    def _arrived(self, evaluation: Evaluation) -> None:
        self._measured, self._status = evaluation, ""
        if evaluation.source == "file" and self._file and self._newly_opened:
            self._newly_opened = False
            self._remember(self._file)
        self._draw()

    def _remember(self, file: Path) -> None:
        """By its path from the project, if it lies in that folder, so that the two can move together."""
        folder, file = real_path(self.state.path.parent), real_path(file.parent) / file.name
        name = (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
        self.state.edit(f"remember {file.name}", lambda project: set_test_file(project, name))

    def _failed(self, message: str) -> None:
        self._measured, self._status = None, message
        self._draw()

    def _draw(self) -> None:
        evaluation = self.evaluation
        outcomes = evaluation.outcomes if evaluation and len(evaluation.outcomes.top) else None
        self._figures.outcomes = self._chart.outcomes = outcomes
        self._figures.message = self._why_empty()
        self._figures.refresh()
        self._chart.refresh()
        said = evaluation.notes if evaluation and outcomes else ()
        notes = plain(" ".join(note + " F7 switches." * (MULTILINGUAL_MODEL in note) for note in said))
        if self._notes.content != notes or not notes:
            self._notes.display = bool(notes)
            self._notes.update(notes, layout=bool(notes))
        shares = outcomes.verdict_shares(self.state.predictor.rule) if outcomes and self.state.predictor else None
        goal = shares and f"{percent(shares.answer_precision)} of answers right, {shares.handed_over:.0%} asked"
        self._figures_panel.retitle("How good is it?" + " An estimate" * (self.source == "estimate"), goal or "")
        self._findings.measure_on(self._request)
        self._findings.update(evaluation)
        self._draw_sources()

    def _why_empty(self) -> str:
        evaluation = self.evaluation
        if self.state.fit_error:
            return self.state.fit_error
        if evaluation is None:
            return "Measuring…" if self._job.running or not self._status else self._status
        if self.source == "tests":
            return "There are no saved tests. Add some in the Tests list, or press s for the estimate."
        step = "Press 5 to add tests, or o to open a file." if self.state.project.intents else "F2 goes to Build."
        return " ".join([*evaluation.notes, step])

    def _draw_sources(self) -> None:
        tests = len(self.state.project.tests)
        names = "Estimate", "Saved tests", self._file.name[:24] if self._file else "File…"
        rows = len(self._measured.texts) if self._measured else 0
        remark = {
            "estimate": "Held-out examples and simulated off-topic text. Real users' text is often harder.",
            "tests": f"Real figures, on {counted(tests, 'saved test')}",
            "file": f"Real figures, on {counted(rows, 'row')}" if rows else "",
        }[self.source]
        if self.source == "estimate" and self.size.width < 116:
            remark = "Held-out examples, simulated off-topic text"
        shown = plain(self._status or "Measuring…", "$primary") if self._busy else plain(remark, "$muted")
        self._sources.show([plain(name) for name in names], SOURCES.index(self.source), shown)

    def on_resize(self) -> None:
        self._draw_sources()

    def _choose(self, source: Source) -> None:
        self.source, self._measured = source, None

    def _use(self, source: Source) -> None:
        self._choose(source)
        self._measure()
        self._draw()

    def _clicked(self, position: int) -> None:
        if SOURCES[position] == "file" and (self._file is None or self.source == "file"):
            self.action_open()
        else:
            self._use(SOURCES[position])

    def action_next_source(self) -> None:
        self._use(SOURCES[(SOURCES.index(self.source) + 1) % (3 if self._file else 2)])

    def action_open(self) -> None:
        def picked(path: Path | None) -> None:
            if path:
                self._file, self._newly_opened = path, True
                self._use("file")

        prompt = "Any file that can be imported. Off-topic rows have the label out_of_scope, or null in JSON."
        self.app.push_screen(PickFile("Measure on a labelled file", self.state.path.parent, prompt), picked)

    def action_forget_file(self) -> None:
        self._file = None
        self.state.edit("forget the labelled file", lambda project: set_test_file(project, ""))
        self._use("estimate" if self.source == "file" else self.source)

    def action_filter(self) -> None:
        self._findings.listing.rows.action_filter()

    def action_list(self, position: int) -> None:
        self._findings.choose(position)

    def action_turn(self, step: int) -> None:
        self._findings.choose(self._findings.position + step)

    def _fresh_outcomes(self, *, both_kinds: bool) -> Outcomes | None:
        """A threshold must not be set from figures that an edit has overtaken."""
        evaluation = self.evaluation
        if self._busy or evaluation is None:
            self.notify("The figures are not ready, so the threshold was not changed.")
        elif both_kinds and evaluation.outcomes.equal_error is None:
            self.notify("That needs both in-domain and out-of-domain rows. Press s for another source.")
        else:
            return evaluation.outcomes
        return None

    def action_equal_error(self) -> None:
        if outcomes := self._fresh_outcomes(both_kinds=True):
            self.state.set_threshold(outcomes.eer_threshold)

    def action_accept_rate(self) -> None:
        if outcomes := self._fresh_outcomes(both_kinds=True):
            ask_accept_rate(self, outcomes)

    def action_goal(self) -> None:
        if outcomes := self._fresh_outcomes(both_kinds=False):
            ask_goal(self, outcomes, estimated=self.source == "estimate")
