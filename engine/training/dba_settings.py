"""DBA's settings, apart from torch so that `--help` stays quick."""

from dataclasses import dataclass
from typing import Literal

Distance = Literal["cosine", "euclidean", "uniform"]
Optimiser = Literal["adam", "sgd"]


@dataclass(frozen=True)
class DBASettings:
    """The adversarial stage. The batch, the distance and the optimiser are the paper's; it states no others."""

    steps: int = 300
    batch: int = 10
    distance: Distance = "cosine"
    """Eq. 7's. `uniform` is plain ADDA."""
    optimiser: Optimiser = "adam"
    """The target extractor's. The discriminator always takes Adam."""
    rate: float = 1e-5
    discriminator_rate: float = 1e-3
    hidden: int = 128
    class_weights: bool = False
    """Eq. 10 on the target extractor's loss, multiplied with Eq. 7."""
    ratio_weights: bool = False
    """Section 4: inverse class frequencies on both expectations of Eq. 3."""
    pseudo_labels: bool = True
    """Whether the target's class weights follow the source classifier's verdicts. If not, it is taken as balanced."""


@dataclass(frozen=True)
class SourceSettings:
    """The first stage: the source extractor and the classifier learn from the labelled texts."""

    passes: int = 4
    steps: int | None = None
    """None is `passes` over the source, and no fewer than 200 steps."""
    batch: int = 10
    rate: float = 1e-3
    dropout: float = 0.5
    class_weights: bool = False
    """Eq. 10 on the classification loss."""

    def steps_for(self, rows: int) -> int:
        return max(200, self.passes * rows // self.batch) if self.steps is None else self.steps
