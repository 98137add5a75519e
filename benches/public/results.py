"""Files, sweeps and reports."""

import json
from functools import partial
from pathlib import Path

import bidlab
from benches.public.jobs import job
from benches.public.learning import rewards, rng
from benches.public.markets import sealed_bids
from bidlab import files
from multiscale.values import lognormal

BRIEF = {"domain": "srvm", "mechanism": "cca", "clock_rounds": 5, "out": "runs"}


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


def values_file(rows):
    lines = (f"{n // 3},{value:.2f}" for n, value in enumerate(lognormal(rows, rng())))
    return write("values.csv", "auction,value", *lines)


def untidy_file(rows):
    lines = (f"pen;{value:.2f} €".replace(".", ",") for value in lognormal(rows, rng()))
    return write("values.csv", "Sales", "", "Item;Value", *lines)


def offers_file(rows):
    prices = rng().choice([10, 20, 40], rows)
    lines = (f"{p},{1 * (v > p)}" for p, v in zip(prices, lognormal(rows, rng()), strict=True))
    return write("offers.csv", "price,sold", *lines)


def rewards_file(rows):
    lines = (",".join(f"{each:.4g}" for each in row) for row in rewards(rows)[:, :64:4])
    return write("rewards.csv", ",".join(f"a{n}" for n in range(16)), *lines)


def _listed(bidders):
    bids = sealed_bids(bidders)[1]
    return zip(
        bids.bidders, (x.nonzero()[0].tolist() for x in bids.bundles), bids.values, strict=True
    )


def bids_file(bidders):
    rows = (f"b{i},{'+'.join(f'g{j}' for j in x)},{value}" for i, x, value in _listed(bidders))
    return write("bids.csv", "bidder,bundle,value", *rows)


def cats_file(bidders):
    listed = enumerate(_listed(bidders))
    rows = (f"{n} {value} {' '.join(map(str, x))} {256 + i} #" for n, (i, x, value) in listed)
    return write("bids.cats", "goods 256", f"bids {3 * bidders}", f"dummy {bidders}", *rows)


def sats_file(bidders):
    listed = [{"bidder": bidder, "bids": []} for bidder in range(bidders)]
    for bidder, licences, value in _listed(bidders):
        listed[bidder]["bids"].append({"licenses": licences, "value": value})
    return write("bids.json", json.dumps(listed))


def market_file(bidders):
    items = (f"items.g{item} = 3" for item in range(10))
    worth = (f"bidders.b{i}.additive.g{j} = {i + j}" for i in range(bidders) for j in range(10))
    return write("market.toml", "version = 1", *items, *worth)


def _numbers(make, rows):
    path = make(rows)
    return lambda: files.read_table(path).numbers("value")


job("read_table, clean", "rows", 1000, 1_000_000)(partial(_numbers, values_file))
job("read_table, untidy", "rows", 1000, 1_000_000)(partial(_numbers, untidy_file))
for read, kind, make in (
    (files.read_bids, "CSV", bids_file),
    (files.read_bids, "CATS", cats_file),
    (files.read_bids, "SATS' JSON", sats_file),
    (files.read_instance, "CSV", bids_file),
    (files.read_instance, "TOML", market_file),
    (files.read_market, "TOML", market_file),
):
    job(f"{read.__name__}, {kind}", "bidders", 10, 10_000)(
        lambda n, read=read, make=make: partial(read, make(n))
    )


def stored(runs):
    bidlab.sweep("auction", **BRIEF, increment=[0.1, 0.2], seeds=range(runs // 2))
    return "runs"


@job("sweep of five-round clocks", "runs", 10, 400)
def _(n):
    return partial(stored, n)


@job("load and load_records", "runs", 10, 400, "load_records")
def _(n):
    folder = stored(n)
    return lambda: (bidlab.load(folder), bidlab.load_records(folder))


@job("report", "runs", 10, 400)
def _(n):
    return partial(bidlab.report, stored(n))
