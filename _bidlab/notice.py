"""Says once that bidlab is compiling, lest a first run seem hung. It is logged as a warning."""

import logging
import threading
import time
from typing import Any

from numba.core import event

_PATIENCE = 1.0  # seconds: a short compilation is no news


class Notice(event.Listener):
    """Listens to numba, for which loading from the cache is no event."""

    def __init__(self) -> None:
        self.lock: Any = threading.Lock()  # whoever takes it speaks; local workers share one
        self.cached = True
        self._began: float | None = None

    def on_start(self, started: event.Event) -> None:
        if not hasattr(started.data["dispatcher"], "kernel_sources"):  # somebody else's function
            return
        self._began = self._began or time.monotonic()
        if time.monotonic() - self._began >= _PATIENCE and self.lock.acquire(False):
            remedy = "set NUMBA_CACHE_DIR to a writable folder, so that " * (not self.cached)
            logging.getLogger("bidlab").warning(
                "bidlab: compiling, which takes up to half a minute; %slater runs skip this", remedy
            )

    def on_end(self, ended: event.Event) -> None:
        pass


NOTICE = Notice()
