import inspect
import subprocess
import sys
from importlib import import_module

import pytest

PACKAGES = (
    *("auctions", "auctions.payments", "auctions.sats", "auctions.values"),
    *("bidlab", "bidlab.files", "bridges"),
    *("multiscale", "multiscale.adversaries", "multiscale.values"),
)


def public(package):
    module = import_module(package)
    named = {name: getattr(module, name) for name in module.__all__}
    return {
        n: each for n, each in named.items() if inspect.isclass(each) or inspect.isfunction(each)
    }


@pytest.mark.parametrize("package", PACKAGES)
def test_public_classes_and_functions_show_an_example(package):
    documented = public(package)
    assert documented
    assert [name for name, each in documented.items() if ">>>" not in (each.__doc__ or "")] == []


def test_every_public_name_and_command_is_timed():
    from benches.public.__main__ import JOBS
    from bidlab.cli import app

    timed = {name for job in JOBS for name in job.names}
    assert {name for package in PACKAGES for name in public(package)} - timed == set()
    commands = {job.title.split()[1] for job in JOBS if job.title.startswith("bidlab")}
    assert {name for name in app if not name.startswith("-")} <= commands


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("multiscale", {"torch", "matplotlib", "highspy", "auctions"}),
        ("auctions", {"torch", "matplotlib", "pandas", "multiscale"}),
        ("bidlab.cli", {"numpy", "numba", "pydantic"}),
    ],
)
def test_an_import_loads_only_what_it_needs(module, unwanted):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert unwanted & set(loaded.stdout.split()) == set()
