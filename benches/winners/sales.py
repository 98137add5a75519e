"""Easy sales, crowded SATS auctions, and what each method of the solver buys.

``python -m benches.winners.sales easy``, ``crowds``, ``methods FILE...`` or ``simplex FILE...``
"""

import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cyclopts
import highspy
import numpy as np

from auctions import CCA, Bids, Market, ProfitMaxBids, presets, sats, settle, simulate
from auctions.winners import search, tree
from auctions.winners.determination import pack_bids
from auctions.winners.incumbent import Incumbent
from auctions.winners.matrix import NO_BIDS
from auctions.winners.relaxation import relax
from benches.output import table
from benches.winners.cats import ours, seconds, welfare
from benches.winners.peers import highs_model
from bidlab.files import read_bids
from bridges import MultiScaleClock

app = cyclopts.App()
WITHOUT = {
    "All methods": {},
    "No table": {"MAX_STATES": 0},
    "No enumeration": {"enumerate_bids": lambda *_: (NO_BIDS, False)},
    "No local search": {"HEAD_START": np.inf},
    "HiGHS for the tree": {"MAX_ROWS": 0},
}


def single_bids(capacities, bundles, values):
    return Market(capacities, len(values)), Bids(np.arange(len(values)), bundles, values.round(2))


def seats(size, rng):
    return single_bids([size], np.ones((2 * size, 1), dtype=int), rng.uniform(10, 100, 2 * size))


def lots(size, rng):
    bundles = np.eye(size, dtype=int).repeat(2, axis=0)
    return single_bids([1] * size, bundles, rng.uniform(10, 100, 2 * size))


def bonds(size, rng):
    """Bids near par for half the demand. One odd lot leaves the sizes no common divisor."""
    counts = np.append(100 * rng.integers(1, 100, size - 1), 37)
    return single_bids([counts.sum() // 2], counts[:, None], counts * rng.uniform(99, 100, size))


def crowd(bidders, k=20, calibrated=True):
    """Return the bids of a clock auction on MRVM, with `k` profit-max bids from each bidder."""
    usual = sats.load("mrvm", 1).types
    counts = {kind: usual.count(kind) * bidders // len(usual) for kind in usual}
    instance = sats.load("mrvm", 301, bidders=counts)
    clock = presets.paper("cca", instance) if calibrated else CCA(MultiScaleClock())
    mechanism = replace(clock, supplementary=ProfitMaxBids(k), payments="pay-as-bid")
    return instance.market, simulate(mechanism, instance, 0).auction.reports.bids()


def timed(auction, rule):
    settle(*bonds(30, np.random.default_rng(0)), rule)  # loads the kernels
    start = time.process_time()
    settle(*auction, rule)
    return f"{time.process_time() - start:.3g}"


@app.command
def easy():
    """Time VCG on sales that are easy for a person, and on ten times their size."""
    rows = (
        [
            sale.__name__,
            size,
            *(timed(sale(n, np.random.default_rng(1)), "vcg") for n in (size, 10 * size)),
        ]
        for sale, size in [(seats, 1000), (lots, 100), (lots, 500), (bonds, 10)]
    )
    table("CPU seconds with VCG", ["Sale", "Size", "That size", "Ten times that"], rows)


@app.command
def crowds():
    """Time the payments of MRVM auctions with many bidders."""
    cases = [(50, 20, True, "vcg"), (50, 20, True, "vcg-nearest"), (40, 100, False, "vcg")]
    rows = ([n, k, rule, timed(crowd(n, k, kind), rule)] for n, k, kind, rule in cases)
    table("MRVM", ["Bidders", "Profit-max bids each", "Rule", "CPU seconds"], rows)


def auctions(files):
    yield from ((path.stem, (file := read_bids(path)).market, file.bids) for path in files)
    yield "MRVM, 50 bidders", *crowd(50)


@app.command
def methods(*files: Path, limit: float = 3):
    """Time the winners with each method left out. Without a proof, show the welfare and gap."""

    def cell(market, bids, changes):
        with ExitStack() as stack:
            for name, value in changes.items():
                stack.enter_context(patch.object(search, name, value))
            run = ours(market, bids, limit)
        return seconds(run) if run.proven else welfare(run)

    cases = [*auctions(files), ("bonds", *bonds(50, np.random.default_rng(1)))]
    ours(*cases[0][1:], 1)
    rows = ([name, *(cell(*case, each) for each in WITHOUT.values())] for name, *case in cases)
    table(f"CPU seconds to a proof, or the state after {limit} s", ["Bids", *WITHOUT], rows)


@app.command
def simplex(*files: Path, nodes: int = 100):
    """Solve the tree's first nodes with our simplex method, and with HiGHS from the same bases."""
    rows = ([name, *replay(market, bids, nodes)] for name, market, bids in auctions(files))
    table("Microseconds for a node", ["Bids", "Ours", "Warm-started HiGHS", "Ratio"], rows)


def replay(market, bids, nodes):
    part = max(pack_bids(market, bids, bids.values).parts, key=lambda each: each.bids.size)
    gains, family, narrow = part.gains / part.gains.max() * 1e3, [], tree.narrow
    best, root = Incumbent(gains, NO_BIDS), relax(part.matrix, gains)
    list(islice(tree.branch(relax(part.matrix, gains), Incumbent(gains, NO_BIDS)), 2))
    tree.optimise(root, 0.0, 10**12)

    def recorded(parent, *decisions):
        family.append((parent, child := narrow(parent, *decisions), best.cutoff))
        return child

    def refusing(parent, column, leeway):  # always in a copy, which costs our method a little
        return recorded(parent, NO_BIDS, column, leeway)

    start = time.process_time()
    with patch.multiple(tree, narrow=recorded, _refusing=refusing):
        list(islice(tree.branch(root, best), nodes))
    own, peer = time.process_time() - start, 0.0

    model = highs_model(part.needs.T.tocsr().astype(float), part.matrix.supply * 1.0, -gains)
    model.changeObjectiveSense(highspy.ObjSense.kMinimize)  # its cutoff holds only for this sense
    model.setOptionValue("presolve", "off")
    model.run()
    bases, columns = {id(root): model.getBasis()}, np.arange(gains.size)
    for parent, child, cutoff in (each for each in family if each[1].gained >= 0):
        lower = np.isin(columns, child.taken) * 1.0
        upper = lower + np.isin(columns, child.bids[child.allowed[: child.bids.size]])
        start = time.process_time()
        model.changeColsBounds(columns.size, columns, lower, upper)
        model.setOptionValue("objective_bound", -cutoff)
        model.setBasis(bases[id(parent)])
        model.run()
        bases[id(child)] = model.getBasis()
        peer += time.process_time() - start
    return round(1e6 * own / len(family)), round(1e6 * peer / len(family)), f"{peer / own:.1f}"


if __name__ == "__main__":
    app()
