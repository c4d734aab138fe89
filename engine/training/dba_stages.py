"""DBA's three stages: learn the source, adapt to the target, and classify with either extractor."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.progress import SILENT, Progress
from engine.training.dba import DBA, Domain, Losses, classification_loss, descend, extract, seeded_linear
from engine.training.dba_settings import DBASettings, SourceSettings

_CLASSIFIER_RATE = 1e-3


class Transfer:
    """`target` is `source` until `adapt` has begun. Both are usable whenever a stage is cancelled."""

    def __init__(self, extractor: nn.Module, dimensions: int, classes: int, generator: torch.Generator) -> None:
        self.source = self.target = extractor
        self.classifier = seeded_linear(dimensions, classes, generator).to(next(extractor.parameters()).device)

    def pretrain(
        self, source: Domain, settings: SourceSettings, generator: torch.Generator, progress: Progress = SILENT
    ) -> None:
        """Eq. 2, with the learning rate falling to zero, so that no labelled texts are spent on choosing a step."""
        assert source.labels is not None
        steps = settings.steps_for(len(source.inputs))
        weights = source.row_weights(settings.class_weights)
        optimiser = torch.optim.Adam(
            [
                {"params": [each for each in self.source.parameters() if each.requires_grad], "lr": settings.rate},
                {"params": self.classifier.parameters(), "lr": _CLASSIFIER_RATE},
            ],
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
        self.source.train()
        for step, rows in enumerate(source.batches(steps, settings.batch, generator)):
            progress.step("Learning the source", step, steps)
            logits = self.classifier(functional.dropout(self.source(source.inputs[rows]), settings.dropout))
            descend(optimiser, classification_loss(logits, source.labels[rows], weights[rows]))
            schedule.step()
        optimiser.zero_grad()

    def adapt(
        self,
        source: Domain,
        corpus: Tensor,
        settings: DBASettings,
        generator: torch.Generator,
        progress: Progress = SILENT,
        on_step: Callable[[Losses], None] | None = None,
    ) -> None:
        """Train a new target extractor, from the source's."""
        needs_labels = settings.pseudo_labels and (settings.class_weights or settings.ratio_weights)
        target = Domain(corpus, self.classify(self.source, corpus, progress) if needs_labels else None)
        dba = DBA(self.source, source, target, settings, generator, progress=progress)
        self.target = dba.extractor
        dba.run(on_step)

    @torch.no_grad()
    def classify(self, extractor: nn.Module, inputs: Tensor, progress: Progress = SILENT) -> Tensor:
        return self.classifier(extract(extractor, inputs, progress)).argmax(dim=1)
