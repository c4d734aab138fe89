"""Runs an adaptation, shows what it does, and keeps, discards or undoes it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget

from engine.corpus.adapt import store
from engine.corpus.adapt.adaptation import Adaptation, unadapted
from engine.corpus.adapt.comparison import Comparison, compare
from engine.corpus.adapt.location import adaptation_file
from engine.corpus.adapt.new_domain import Alignment
from engine.corpus.adapt.pipeline import AdaptationReport, is_far
from engine.corpus.adapt.workflow import Proposal, propose
from engine.corpus.corpus import Corpus
from engine.progress import Progress
from fewshot_tui.job import Job
from fewshot_tui.screens.adapt import wording
from fewshot_tui.screens.adapt.alignment import AlignmentPlot
from fewshot_tui.screens.adapt.changes import BeforeAndAfter
from fewshot_tui.screens.adapt.page import Fitted, Page
from fewshot_tui.screens.adapt.report import Report
from fewshot_tui.screens.adapt.source import SourcePanel
from fewshot_tui.screens.dialogs.ask import Confirm
from fewshot_tui.state import Change
from fewshot_tui.widgets.panel import Panel


class _Shown(NamedTuple):
    saved: Adaptation | None = None
    comparison: Comparison | None = None
    foreign: bool = False
    """There is a file, but it was made for another project."""


def _measure(
    path: Path, fitted: Fitted, corpus: Corpus | None, pending: Adaptation | None, progress: Progress
) -> _Shown:
    project, predictor = fitted
    saved = store.load(path, project, predictor, progress)
    if corpus and pending:
        return _Shown(saved, compare(project, predictor, pending.apply(project, predictor), corpus, progress))
    if corpus and saved:
        return _Shown(saved, compare(project, unadapted(project, predictor), predictor, corpus, progress))
    return _Shown(saved, foreign=not saved and bool(predictor.intents) and adaptation_file(path).exists())


class AdaptPage(Page):
    TITLE = "Adapt"
    SCOPED_CSS = False
    DEFAULT_CSS = """
    AdaptPage > Horizontal, AdaptPage #report { height: auto; }
    AdaptPage #domains { width: 40; height: 100%; display: none; }
    .-narrow AdaptPage #domains { width: 25; }
    AdaptPage.-aligning #domains { display: block; }
    .-tall AdaptPage.-aligning #report { min-height: 14; }
    AdaptPage.-alone > Horizontal, AdaptPage.-alone #report { height: 1fr; }
    .-tall AdaptPage.-alone Report { margin: 1 2; }
    """
    BINDINGS = [
        Binding("k", "keep", "keep", tooltip="Keep the adaptation"),
        Binding("d", "discard", "discard", tooltip="Discard the adaptation that is on show"),
        Binding("u", "undo", "undo adaptation", tooltip="Undo the kept adaptation"),
        Binding("a", "adapt", "adapt again", tooltip="Adapt to the corpus again"),
        Binding("n", "new_domain", "new domain", tooltip="Adapt to the corpus as a new domain for the same labels"),
        Binding("o", "off_topic", "off-topic"),
        Binding("tab", "app.focus_next", "next panel"),
    ]

    @dataclass
    class Retained(Message):
        corpus: Corpus | None

    def __init__(self, source: SourcePanel) -> None:
        super().__init__()
        self.report: AdaptationReport | None = None
        """Until it is kept or discarded."""
        self._asking = False
        """Whether a far corpus is off-topic or a new domain."""
        self._shown = _Shown()
        self._source = source
        self._adapting, self._measuring, self._saving = Job(self, self._report_progress), Job(self), Job(self)
        self._text, self._plot, self._changes = Report(), AlignmentPlot(), BeforeAndAfter()
        self._text_panel = Panel(self._text, id="report")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._text_panel, Panel(self._plot, title="The two domains", id="domains"))
        yield self._changes

    @property
    def running(self) -> bool:
        return self._adapting.running

    @property
    def _pending(self) -> Adaptation | None:
        return self.report.adaptation if self.report else None

    def first_focus(self) -> Widget:
        return self._text

    def take(self, corpus: Corpus | None, file: Path | None) -> None:
        self._forget()
        super().take(corpus, file)

    def cancel(self) -> None:
        if self.running:
            self._adapting.cancel()
            self._forget()
            self.catch_up(Change.SCORES)

    def _forget(self) -> None:
        self.report, self._asking, self._shown = None, False, _Shown(self._shown.saved)
        self._plot.restart(())
        self._changes.clear()

    def state_changed(self, change: Change) -> None:
        if not change & (Change.SCORES | Change.THRESHOLD | Change.PROJECT):
            return
        self._measuring.cancel()
        if (fitted := Fitted.of(self.state)) and not self.running:
            corpus = self.corpus if self.work() else None
            if self._pending and not corpus:  # It was made with another model.
                self._forget()
            self._measuring.start(partial(_measure, self.state.path, fitted, corpus, self._pending), self._measured)
        self._draw()

    def _measured(self, shown: _Shown) -> None:
        if shown.saved is not self._shown.saved:
            self.post_message(self.Retained(shown.saved.as_corpus() if shown.saved else None))
        self._shown = shown
        if shown.comparison:
            self._changes.show(shown.comparison)
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        idle = not self._pending and not self.running
        return {
            "keep": bool(self._pending) and not self._saving.running,
            "discard": bool(self._pending) and not self._saving.running,
            "undo": idle and not self._asking and adaptation_file(self.state.path).exists(),
            "adapt": idle and not self._asking and bool(self.corpus),
            "new_domain": bool(self.corpus) and not self.running and not (self.report and self.report.new_domain),
            "off_topic": self._asking,
        }.get(action, True)

    def action_adapt(self) -> None:
        def measured(far: bool) -> None:
            if far:
                self._asking = True
                self._source.say("")
                self._draw()
            else:
                self._propose(new_domain=False)

        if work := self.work():
            corpus, (project, predictor) = work
            self._begin()
            self._adapting.start(partial(is_far, project, predictor, corpus), measured, self._failed)
            self._draw()

    def action_new_domain(self) -> None:
        self._propose(new_domain=True)

    def action_off_topic(self) -> None:
        self._propose(new_domain=False)

    def _begin(self) -> None:
        self._measuring.cancel()
        self._forget()
        self._source.report("Adapting", 0, 0)

    def _propose(self, *, new_domain: bool) -> None:
        if not (work := self.work()):
            self._failed("The model has changed. Press a to adapt again.")
            return
        corpus, fitted = work
        self._begin()
        steps: list[Alignment] = []
        self._plot.restart(steps)
        run = partial(propose, self.state.path, *fitted, corpus, new_domain=new_domain, on_alignment=steps.append)
        self._adapting.start(run, partial(self._proposed, fitted), self._failed)
        self._draw()

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        self._source.report(stage, done, total)
        self._plot.catch_up()
        self._draw()

    def _proposed(self, fitted: Fitted, proposal: Proposal) -> None:
        self.report = proposal.report
        self._source.say("")
        self._plot.catch_up()
        self._measured(self._shown._replace(comparison=proposal.comparison))
        if self.state.predictor is not fitted.predictor:
            self.catch_up(Change.SCORES)

    def _failed(self, message: str) -> None:
        self._source.say(message, bad=True)
        self._draw()

    def action_keep(self) -> None:
        def saved(_: object) -> None:
            self.report, self._shown = None, self._shown._replace(saved=pending)
            self.state.refit()
            self._draw()

        if pending := self._pending:
            self._saving.start(lambda _: store.keep(self.state.path, pending, self.corpus_file), saved)

    def action_discard(self) -> None:
        self._forget()
        self._source.say("Discarded. Nothing has changed.")
        self.catch_up(Change.SCORES)

    def action_undo(self) -> None:
        def undone(_: object) -> None:
            self._forget()
            self._source.say("The adaptation is deleted, with the lines that it retained.")
            self.state.refit()

        def confirmed(yes: bool | None) -> None:
            if yes:
                self._saving.start(lambda _: store.undo(self.state.path), undone)

        question = "Delete the adaptation and the lines that it retains? Your examples stay as they are."
        self.app.push_screen(Confirm("Undo the adaptation", question), confirmed)

    def _draw(self) -> None:
        report, saved = self.report, self._shown.saved
        nothing_to_show = self.running or self._asking or (report and not self._pending)
        self._changes.display = compared = bool(self._shown.comparison and not nothing_to_show)
        self.set_class(bool(self._plot.steps), "-aligning")
        self.set_class(not compared, "-alone")
        file = adaptation_file(self.state.path)
        if self.running:
            said = wording.RUNNING
        elif self._asking:
            said = wording.far_question(self.corpus)
        elif self.state.fit_error and file.exists():
            said = wording.damaged(self.state.fit_error)
        elif report:
            said = wording.proposed(report, self.corpus, earlier=bool(saved))
        else:
            said = wording.kept(saved, file) if saved else wording.introduction(foreign=self._shown.foreign)
        self._text_panel.retitle(said.title)
        self._text.show(said.above, said.stages, said.below)
        self.refresh_bindings()
