"""Speed of the readers: ``pytest benches/test_files.py``. The baseline is pandas."""

import time

import numpy as np
import pandas as pd
import pytest

from bidlab.files import read_bids, read_table

pytestmark = pytest.mark.benchmark(timer=time.process_time)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    values = np.random.default_rng(0).lognormal(4, 2, 1_000_000).tolist()
    (folder / "clean.csv").write_text("item,value\n" + "".join(f"a,{x:.2f}\n" for x in values))
    rows = "".join(f"a;{x:_.2f} €\n" for x in values).replace(".", ",").replace("_", ".")
    (folder / "untidy.csv").write_text("Sales\n\nItem;Value\n" + rows, encoding="utf-8")
    bids = (f"{i} {values[i]:g} {i % 200} {200 + i % 56} {256 + i // 5} #\n" for i in range(10**5))
    (folder / "cats.txt").write_text("goods 256\nbids 100000\ndummy 20000\n" + "".join(bids))
    return folder


@pytest.mark.parametrize("name", ["clean.csv", "untidy.csv"])
def test_million_rows(benchmark, folder, name):
    benchmark.pedantic(lambda: read_table(folder / name).numbers("value"), rounds=2)


def test_million_rows_baseline(benchmark, folder):
    benchmark.pedantic(pd.read_csv, [folder / "clean.csv"], rounds=2)


def test_100000_cats_bids(benchmark, folder):
    benchmark.pedantic(read_bids, [folder / "cats.txt"], rounds=2)
