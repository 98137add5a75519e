import subprocess
import sys

import pytest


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
