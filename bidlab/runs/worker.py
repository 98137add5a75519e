"""The manners of a process that does runs. It imports nothing heavy, so as to apply them early."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


def prepare(lifeline: Any, notice_lock: Any) -> None:
    """Make this process a local worker: it leaves Ctrl-C to its parent, and does not outlive it.

    The parent alone holds the other end of the pipe `lifeline`, which any system closes with it.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    from _bidlab.notice import NOTICE

    NOTICE.lock = notice_lock


@contextmanager
def spawning() -> Iterator[None]:
    """Hold back Ctrl-C, so that workers started meanwhile are deaf to it from the first."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # or starting it, with the first worker, would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def insisting_on_ctrl_c() -> Iterator[None]:
    """Repeat a Ctrl-C until it ends the block. Imports and callbacks from C can swallow one."""
    in_charge = threading.current_thread() is threading.main_thread()
    if not in_charge or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    repeats: list[threading.Timer] = []

    def interrupt(*_: object) -> None:
        repeats.append(threading.Timer(0.5, _thread.interrupt_main))
        repeats[-1].start()
        if len(repeats) > 10 or not isinstance(sys.exception(), KeyboardInterrupt | GeneratorExit):
            raise KeyboardInterrupt  # unless an earlier one is still tidying up

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        for repeat in repeats:
            repeat.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if repeats:  # whatever a library has made of it
            raise KeyboardInterrupt
