"""The clock that paces a live lesson."""

import asyncio
from collections.abc import Callable


class Metronome:
    """Calls `beat` on the event loop. Each call returns the seconds until the next, or `None` to rest."""

    def __init__(self, beat: Callable[[], float | None]) -> None:
        self._beat = beat
        self._timer: asyncio.TimerHandle | None = None

    def start(self, after_s: float = 0.0) -> None:
        """Beat after a delay, in place of any beat that was due."""
        self.stop()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_at(loop.time() + after_s, self._ring)

    def stop(self) -> None:
        """Cancel the next beat."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _ring(self) -> None:
        assert self._timer is not None
        due, self._timer = self._timer.when(), None
        period_s = self._beat()
        if period_s is not None:
            # Counting from when the beat was due keeps the rate exact. After a stall, there is no rush to catch up.
            loop = asyncio.get_running_loop()
            self._timer = loop.call_at(max(due + period_s, loop.time()), self._ring)
