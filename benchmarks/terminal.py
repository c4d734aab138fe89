"""The real `fewshot-tui` process, in a pseudo-terminal."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte

COLUMNS, ROWS = 120, 36
PATIENCE = 90


class Terminal:
    """Waits on the raw output, and emulates the screen only when asked, so as to take no time from the app."""

    def __init__(self, *arguments: str | Path, **variables: str) -> None:
        command = str(Path(sys.executable).with_name("fewshot-tui"))
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **variables}
        environment |= {"COLUMNS": str(COLUMNS), "LINES": str(ROWS)}  # inherited ones would override the real size
        self.sent_at = time.perf_counter()
        self.process = pexpect.spawn(command, list(map(str, arguments)), env=environment, dimensions=(ROWS, COLUMNS))
        self.process.delaybeforesend = None
        self.output = bytearray()
        self._sent_after = 0

    def send(self, keys: str) -> None:
        self.sent_at, self._sent_after = time.perf_counter(), len(self.output)
        self.process.send(keys.encode())

    def wait_for(self, text: str) -> float:
        """The seconds from the last keys, or from the launch, until the app has drawn the text."""
        while self.output.find(text.encode(), self._sent_after) < 0:
            if not self._read(PATIENCE):
                raise TimeoutError(f"{text!r} was not drawn:\n{self.screen()}")
        return time.perf_counter() - self.sent_at

    def rest(self, seconds: float) -> None:
        """Wait until nothing has been drawn for this long."""
        while self._read(seconds):
            pass

    def screen(self) -> str:
        screen = pyte.Screen(COLUMNS, ROWS)
        pyte.ByteStream(screen).feed(bytes(self.output))
        return "\n".join(screen.display)

    def quit(self) -> int | None:
        """The exit status."""
        self.send("\x11")
        self.rest(PATIENCE)
        self.process.close()
        return self.process.exitstatus

    def _read(self, seconds: float) -> bool:
        try:
            self.output += self.process.read_nonblocking(1 << 16, seconds)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return False
        return True
