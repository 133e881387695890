"""An event loop whose time can jump, so that a real 60-second timeout costs a replay nothing."""

import asyncio


class SkippingLoop(asyncio.SelectorEventLoop):
    _skipped = 0.0

    def time(self) -> float:
        return super().time() + self._skipped

    def skip(self, seconds: float) -> None:
        self._skipped += seconds
