"""The figures of an evaluation in plain words, for the app and the command line alike."""

from typing import NamedTuple

from engine.evaluation.metrics import Outcomes


class Figure(NamedTuple):
    name: str
    value: float | None
    meaning: str
    brief: str
    """The meaning, for a narrow screen."""


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def overall_figures(outcomes: Outcomes) -> list[Figure]:
    """Those that do not depend on the chosen threshold."""
    reach = outcomes.accuracy_range
    likely = f" (likely {100 * reach[0]:.0f}–{reach[1]:.0%})" if reach else ""
    at = "" if outcomes.eer_threshold is None else f", at {outcomes.eer_threshold:.2f}"
    return [
        Figure("Accuracy", outcomes.accuracy, f"top intent is right{likely}", "top intent is right"),
        Figure("Macro F1", outcomes.macro_f1(), "precision and recall, intent by intent", "all intents count alike"),
        Figure("CER", outcomes.cer, "top intent is wrong", "top intent is wrong"),
        Figure("EER", outcomes.eer, f"FAR and FRR where they meet{at}", f"FAR = FRR{at}"),
        Figure("Comb. CER", outcomes.combined_cer, "wrong or rejected, where they meet", "wrong or rejected there"),
    ]


def threshold_figures(outcomes: Outcomes, threshold: float) -> list[Figure]:
    answered, f1 = outcomes.answered(threshold), outcomes.macro_f1(threshold)
    return [
        Figure("Answered", answered, "of in-domain text gets its own intent", "gets its own intent"),
        Figure("Verdict F1", f1, "macro F1, counting the errors below", "F1 with both errors"),
        Figure("FRR", outcomes.frr(threshold), "of in-domain text is rejected", "in domain, but rejected"),
        Figure("FAR", outcomes.far(threshold), "of out-of-domain text is accepted", "off topic, but accepted"),
    ]
