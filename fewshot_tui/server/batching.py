"""Scoring off the event loop, with the texts that arrive together in one batch."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from engine.classifier.prediction import Prediction
from fewshot_tui.server.live import LivePredictor

LANES = 2
"""While one batch is in the encoder, which releases the GIL, the other can be in Python."""
MOST_TEXTS = 64


class Batcher:
    """No text waits for company: a batch is whatever has queued up while the lanes were busy."""

    def __init__(self, live: LivePredictor) -> None:
        self._live = live
        self._waiting: asyncio.Queue[tuple[str, asyncio.Future[Prediction]]] = asyncio.Queue()
        self._lanes = ThreadPoolExecutor(LANES)
        self._bulk = ThreadPoolExecutor(1)

    async def predict(self, text: str) -> Prediction:
        answer: asyncio.Future[Prediction] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((text, answer))
        return await answer

    async def predict_many(self, texts: list[str]) -> list[Prediction]:
        """On a thread of its own, so that single texts don't queue behind it."""
        return await asyncio.get_running_loop().run_in_executor(self._bulk, self._live.predictor.predict_many, texts)

    async def run(self) -> None:
        await asyncio.gather(*(self._lane() for _ in range(LANES)))

    async def _lane(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            batch = [await self._waiting.get()]
            batch += [self._waiting.get_nowait() for _ in range(min(self._waiting.qsize(), MOST_TEXTS - 1))]
            texts = [text for text, _ in batch]
            try:
                predictions = await loop.run_in_executor(self._lanes, self._live.predictor.predict_many, texts)
            except Exception as error:  # the requests fail, and the lane goes on
                for _, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for (_, answer), prediction in zip(batch, predictions, strict=True):
                    if not answer.done():
                        answer.set_result(prediction)
