"""Meta-training an encoder on episodes."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from engine.training.bots import sample_bots
from engine.training.encoders.base import Encoder
from engine.training.episodes import Episode, check_tasks, draw_bot_episode, draw_episode, pick
from engine.training.loop import Loop
from engine.training.losses import episode_loss
from engine.training.oproto_settings import OProtoSettings
from engine.training.tasks import Split, Task


class OProto(Loop):
    STAGE = "Training"

    def __init__(
        self, encoder: Encoder, tasks: Sequence[Task], valid: Sequence[Split], settings: OProtoSettings
    ) -> None:
        check_tasks(tasks, settings)
        super().__init__(encoder, tasks, valid, settings)
        self.tasks = tasks
        self._bots = sample_bots("training") if settings.bots else []
        self._ids: dict[str, list[int]] = {}

    def loss(self, random: Generator) -> Tensor:
        episode = self._draw(random)
        vectors = self._embed([*episode.support, *episode.queries, *episode.ood])
        support, queries, ood = vectors.split([len(episode.support), len(episode.queries), len(episode.ood)])
        by_label = episode.labels, -1
        return episode_loss(support.unflatten(0, by_label), queries.unflatten(0, by_label), ood, self.settings)

    def _draw(self, random: Generator) -> Episode:
        if self._bots and random.random() < self.settings.bots:
            return draw_bot_episode(pick(self._bots, random), self.settings, random)
        return draw_episode(self.tasks, self.settings, random)

    def _embed(self, texts: list[str]) -> Tensor:
        new = [text for text in texts if text not in self._ids]
        most = self.settings.train_tokens
        for text, ids in zip(new, self.encoder.tokenize(new), strict=True):
            self._ids[text] = ids[:-1][: most - 1] + ids[-1:]  # the last may be the closing token
        return self.encoder.embed_ids([self._ids[text] for text in texts])
