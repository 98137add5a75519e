import inspect
import subprocess
import sys
from importlib import import_module

import pytest

PACKAGES = (
    *("auctions", "auctions.payments", "auctions.sats", "auctions.values"),
    *("bidlab", "bidlab.files", "bridges", "multiscale"),
)


@pytest.mark.parametrize("package", PACKAGES)
def test_public_classes_and_functions_show_an_example(package):
    module = import_module(package)
    named = {name: getattr(module, name) for name in module.__all__}
    documented = {n: e for n, e in named.items() if inspect.isclass(e) or inspect.isfunction(e)}
    assert documented
    assert [name for name, each in documented.items() if ">>>" not in (each.__doc__ or "")] == []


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
