"""Meta-training an encoder on episodes, with validation and checkpoints."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from engine.errors import Cancelled, InputError
from engine.files import write_atomically
from engine.progress import SILENT, Progress
from engine.training.encoders.base import Encoder
from engine.training.episodes import check_tasks, draw_episode
from engine.training.losses import episode_loss
from engine.training.oproto_settings import OProtoSettings
from engine.training.tasks import Split, Task
from engine.training.validation import merit


@dataclass
class Standing:
    step: int = 0
    loss: float = math.nan
    """A running mean."""
    best_step: int = 0
    best_merit: float | None = None


def rate_factor(step: int, settings: OProtoSettings) -> float:
    warm = settings.warmup * settings.steps
    if step < warm:
        return min(1, (step + 1) / warm)
    return (settings.steps - step) / (settings.steps - warm) if settings.schedule == "linear" else 1


class OProto:
    """One run. Each episode is seeded by its step, so a resumed run ends where an unbroken one does."""

    def __init__(
        self, encoder: Encoder, tasks: Sequence[Task], valid: Sequence[Split], settings: OProtoSettings
    ) -> None:
        check_tasks(tasks, settings)
        self.encoder, self.tasks, self.valid, self.settings = encoder, tasks, valid, settings
        self.weights = [weight for weight in encoder.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, weight_decay=settings.weight_decay, fused=True)
        self.best: list[Tensor] = []
        self.standing = Standing()
        self._ids: dict[str, list[int]] = {}

    def run(
        self,
        checkpoint: Path | None = None,
        progress: Progress = SILENT,
        on_step: Callable[[Standing], None] = lambda standing: None,
    ) -> Standing:
        """Train to the last step, and leave the encoder with the weights that validated best."""
        settings, standing = self.settings, self.standing
        try:
            while standing.step < settings.steps and not self._out_of_patience():
                progress.step("Training", standing.step, settings.steps)
                self._step()
                if standing.step % settings.validate_every == 0 or standing.step == settings.steps:
                    self._validate()
                    self._save(checkpoint)
                on_step(standing)
        except Cancelled:
            self._save(checkpoint)
            raise
        return self.finish()

    def finish(self) -> Standing:
        if self.best:
            self._set_weights(self.best)
        else:
            self.standing.best_step = self.standing.step
        return self.standing

    def resume(self, checkpoint: Path) -> None:
        try:
            tensors = load(checkpoint.read_bytes())
            stored = json.loads(tensors.pop("standing").numpy().tobytes())
        except (SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{checkpoint}: this checkpoint is damaged; delete it to start afresh") from error
        if stored.pop("run") != self._identity():
            raise InputError(f"{checkpoint}: is from other settings or data; use those, or delete it to start afresh")
        self.standing = Standing(**stored)
        places = range(len(self.weights))
        self._set_weights([tensors[f"weight/{place}"] for place in places])
        self.best = [tensors[f"best/{place}"] for place in places if f"best/{place}" in tensors]
        moments: dict[int, Any] = {}
        for key, tensor in tensors.items():
            kind, place = key.split("/")
            if kind not in ("weight", "best"):
                moments.setdefault(int(place), {})[kind] = tensor
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})

    def _step(self) -> None:
        settings, standing = self.settings, self.standing
        episode = draw_episode(self.tasks, settings, np.random.default_rng([settings.seed, standing.step]))
        vectors = self._embed([*episode.support, *episode.queries, *episode.ood])
        support, queries, ood = vectors.split([len(episode.support), len(episode.queries), len(episode.ood)])
        by_label = episode.labels, -1
        loss = episode_loss(support.unflatten(0, by_label), queries.unflatten(0, by_label), ood, settings)
        self.optimizer.zero_grad()
        loss.backward()
        if not math.isfinite(value := loss.item()):
            raise InputError(f"the loss is not a number at step {standing.step + 1}; lower --learning-rate")
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.weights, settings.clip)
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * rate_factor(standing.step, settings)
        self.optimizer.step()
        standing.loss = 0.95 * standing.loss + 0.05 * value if standing.step else value
        standing.step += 1

    def _embed(self, texts: list[str]) -> Tensor:
        new = [text for text in texts if text not in self._ids]
        most = self.settings.train_tokens
        for text, ids in zip(new, self.encoder.tokenize(new), strict=True):
            self._ids[text] = ids[:-1][: most - 1] + ids[-1:]  # the last may be the closing token
        return self.encoder.embed_ids([self._ids[text] for text in texts])

    def _validate(self) -> None:
        if not self.valid:
            return
        standing, value = self.standing, merit(self.valid, self.encoder.encode, self.settings.scoring)
        if standing.best_merit is None or value >= standing.best_merit:
            standing.best_step, standing.best_merit = standing.step, value
            self.best = [weight.detach().clone() for weight in self.weights]

    def _out_of_patience(self) -> bool:
        wait = self.settings.patience * self.settings.validate_every
        return bool(self.best) and 0 < wait <= self.standing.step - self.standing.best_step

    @torch.no_grad()
    def _set_weights(self, values: list[Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.copy_(value)

    def _identity(self) -> str:
        run = asdict(self.settings), self.tasks, self.valid, [weight.shape for weight in self.weights]
        return hashlib.sha256(ascii(run).encode()).hexdigest()

    def _save(self, checkpoint: Path | None) -> None:
        if checkpoint is None:
            return
        stored = json.dumps({"run": self._identity(), **asdict(self.standing)}).encode()
        tensors = {"standing": torch.frombuffer(bytearray(stored), dtype=torch.uint8)}
        tensors |= {f"weight/{place}": weight.detach() for place, weight in enumerate(self.weights)}
        tensors |= {f"best/{place}": weight for place, weight in enumerate(self.best)}
        for place, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{kind}/{place}": tensor for kind, tensor in moments.items()}
        write_atomically(checkpoint, save({key: tensor.cpu().contiguous() for key, tensor in tensors.items()}))
