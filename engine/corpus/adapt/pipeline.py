"""From a corpus to an adaptation, and what it comes to."""

from dataclasses import dataclass

from engine.classifier.predictor import Predictor
from engine.corpus.adapt import new_domain as across
from engine.corpus.adapt import same_domain as within
from engine.corpus.adapt.adaptation import Adaptation, Stage, unadapted
from engine.corpus.adapt.coverage import FEWEST_LINES, Coverage
from engine.corpus.adapt.guard import Effect, Guard, Search
from engine.corpus.adapt.lines import Lines, LineScores, retained
from engine.corpus.adapt.new_domain import OnAlignment
from engine.corpus.adapt.owner import Owner
from engine.corpus.adapt.pseudo_labels import whitening
from engine.corpus.corpus import Corpus
from engine.corpus.scores import TopScores
from engine.progress import SILENT, Progress
from engine.project.project import Project

NOT_TRIED = "not tried"


@dataclass(frozen=True)
class AdaptationReport:
    coverage: Coverage
    new_domain: bool
    stages: tuple[Stage, ...]
    adaptation: Adaptation | None = None
    """None when nothing is worth keeping."""
    obstacle: str = ""
    """Why no stage was tried, if so."""
    effect: Effect = Effect()

    @property
    def gains(self) -> bool:
        """A new domain's text is accepted from now on, which is a gain that needs no labels to show."""
        return bool(self.adaptation) and (self.new_domain or self.effect.gains)

    @property
    def conclusion(self) -> str:
        """What the user should read first."""
        if self.obstacle:
            return self.obstacle
        if not self.adaptation:
            return "Adapting gains nothing here."
        if self.new_domain:
            return "With this, the new domain's text gets your labels."
        return f"{'The verdicts improve' if self.gains else 'No gain shows in the verdicts'}: {self.effect}."


def is_far(project: Project, predictor: Predictor, corpus: Corpus, progress: Progress = SILENT) -> bool:
    """Whether the corpus is either off-topic or a new domain, which only the user can tell."""
    predictor = unadapted(project, predictor)
    return Coverage.of(corpus, TopScores.of(predictor, corpus.reading, progress), project, predictor).far


def adapt(
    project: Project,
    predictor: Predictor,
    corpus: Corpus,
    progress: Progress = SILENT,
    *,
    new_domain: bool = False,
    on_alignment: OnAlignment = lambda alignment: None,
    rebuilding: bool = False,
) -> AdaptationReport:
    """An adaptation that `predictor` has already plays no part.

    When `rebuilding` one that the user has kept, no gain need show again, and torch stays unloaded.
    """
    predictor = unadapted(project, predictor)
    top = TopScores.of(predictor, corpus.reading, progress)
    coverage = Coverage.of(corpus, top, project, predictor)
    obstacle = coverage.obstacle or ("" if new_domain else coverage.off_topic)
    if not obstacle and len((reading := retained(corpus.reading, top, predictor)).texts) < FEWEST_LINES:
        name = predictor.model.card.name
        obstacle = f"The model {name} can read too few of these lines. Choose one for their script."
    if obstacle:
        untried = tuple(Stage(name, False, NOT_TRIED) for name in (across.NAMES if new_domain else within.NAMES))
        return AdaptationReport(coverage, new_domain, untried, obstacle=obstacle)
    lines = Lines.of(reading, progress)
    scores = LineScores.of(lines, predictor)
    metric = whitening(lines, scores.all_in_domain() if new_domain else scores)
    start = Adaptation(corpus.model, lines, metric, summary=coverage.summary, owner=Owner.of(project))
    search = Search(Guard(project, predictor, progress, new_domain=new_domain), start)
    if new_domain:
        no_dba = "left out of a rebuild; adapt again to train it" * rebuilding
        across.adapt_to_new_domain(search, project, predictor, progress, on_alignment, no_dba)
    else:
        within.adapt_to_logs(search, coverage, scores, progress, must_gain=not rebuilding)
    made = search.adaptation
    worth_keeping = any(stage.kept for stage in made.stages)
    return AdaptationReport(coverage, new_domain, made.stages, made if worth_keeping else None, effect=search.effect)
