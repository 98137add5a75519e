"""What a new user is told: that bidlab is compiling, and how to get an extra."""

import shlex
import sys
import threading

import pytest
from numba import njit

from _bidlab import notice
from _bidlab.jit import kernel
from bidlab.cli import main


def test_compiling_is_announced_once_and_only_for_our_kernels(monkeypatch, caplog):
    monkeypatch.setattr(notice, "_PATIENCE", 0)
    monkeypatch.setattr(notice.NOTICE, "lock", threading.Lock())
    assert njit(lambda: 1)() == 1
    assert not caplog.messages

    for number in (1, 2):
        uncached = kernel()(lambda x: x)
        uncached._cache = njit(lambda: 1)._cache
        assert uncached(number) == number
    [message] = caplog.messages
    assert message.startswith("bidlab: compiling")


@pytest.mark.parametrize(
    ("module", "flags", "requirement"),
    [
        ("torch", "--mechanism boca", "torch>="),
        ("distributed", "--mechanism cca --scheduler tcp://127.0.0.1:1", "distributed>="),
    ],
)
def test_a_missing_extra_gives_its_command(monkeypatch, capsys, module, flags, requirement):
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["auction", "srvm", *flags.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    *command, wanted = shlex.split(line.partition("run: ")[2])
    assert command == [sys.executable, "-m", "pip", "install"]
    assert wanted.startswith(requirement)
