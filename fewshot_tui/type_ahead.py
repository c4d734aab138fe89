"""Keys act in the order in which they were typed, however fast they arrive.

Textual runs a binding only once its key has bubbled up from the focused widget. In a burst of keys, as over a slow
connection, the letters behind it overtake it: they land before a backspace, or miss the dialog that it opens.
"""

import asyncio
import time
from contextlib import suppress

from textual import events
from textual.app import App
from textual.widgets import Input

LONGEST_WAIT = 2.0
POLL_EVERY = 0.005


class TypeAheadApp(App[None]):
    last_key_at = 0.0
    _in_word = False

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.last_key_at = time.monotonic()
            # Letters for one field keep their order in its queue, and a burst of them is then drawn only once.
            is_letter = isinstance(event, events.Key) and event.is_printable
            if not (self._in_word and is_letter):
                with suppress(TimeoutError):
                    async with asyncio.timeout(LONGEST_WAIT):
                        await self._finish_earlier_keys()
            self._in_word = is_letter and isinstance(self.focused, Input)
        await super().on_event(event)

    async def _check_bindings(self, key: str, priority: bool = False) -> bool:
        """All bindings are tried when the key arrives, so none is when it bubbles back."""
        if self._in_word:  # Textual leaves letters to a field too, but misses those whose key it renames, such as "/".
            return False
        return priority and (await super()._check_bindings(key, True) or await super()._check_bindings(key, False))

    def holds_keys(self) -> bool:
        """Whether work is under way that decides where the next key goes."""
        return False

    async def _finish_earlier_keys(self) -> None:
        """Wait for each widget from the focused one up to its screen, and again if that has moved the focus."""
        finished = None
        while self.screen_stack and (target := self.focused or self.screen) is not finished:
            finished = target
            for node in target.ancestors_with_self:
                handled = asyncio.Event()
                if node is not self and node.call_later(handled.set):
                    await handled.wait()
            while self.holds_keys():
                await asyncio.sleep(POLL_EVERY)
            await self._flush_next_callbacks()  # such as that of a dialog which has just closed
