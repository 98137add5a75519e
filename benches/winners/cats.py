"""Winners of CATS files, beside HiGHS and SCIP: ``python -m benches.winners.cats FILE...``."""

import json
import time
from pathlib import Path
from statistics import geometric_mean

import cyclopts

from auctions.winners.determination import search_winners
from benches.output import table
from benches.winners.peers import PEERS, Run
from bidlab.files import read_bids

PEER_SECONDS, EARLY_SECONDS = 30, 5


def ours(market, bids, limit):
    """Return the last result that came within `limit` seconds of CPU time."""
    start, run = time.process_time(), None
    for found in search_winners(market, bids):
        if (seconds := time.process_time() - start) > limit:
            break
        run = Run(seconds, found.welfare, found.bound, found.proven)
    return run


def peer_runs(path, stored, skip):
    """Run each peer on a file, unless `stored` holds that run."""
    file = read_bids(path)
    known = json.loads(stored.read_text()) if stored and stored.exists() else {}
    names = {f"{path.stem}:{peer}": peer for peer in PEERS if f"{path.stem}:{peer}" not in skip}
    for name, peer in names.items():
        if name not in known:
            PEERS[peer](file.market, file.bids[:5], PEER_SECONDS)  # loads its code
            known[name] = PEERS[peer](file.market, file.bids, PEER_SECONDS)
            if stored:
                stored.write_text(json.dumps(known))
    return {peer: Run(*known[name]) for name, peer in names.items()}


def main(*files: Path, stored: Path | None = None, skip: tuple[str, ...] = ()):
    """Compare times where a peer proves the optimum, and welfare where none does.

    Parameters
    ----------
    stored
        A JSON file that keeps the peers' runs for the next time. By default all are run afresh.
    skip
        A run to leave out, such as L7-64:SCIP.
    """
    peers = {path: peer_runs(path, stored, skip) for path in files}
    easy = [path for path in files if any(run.proven for run in peers[path].values())]
    hard, ratios = [path for path in files if path not in easy], []

    def cells(path, show):
        return [show(peers[path][peer]) if peer in peers[path] else "not run" for peer in PEERS]

    def solve(path, limit):
        file = read_bids(path)
        ours(file.market, file.bids, 0.2)  # loads the kernels
        return ours(file.market, file.bids, limit)

    def timed(path):
        run, peer = solve(path, 2 * PEER_SECONDS), min(r for r in peers[path].values() if r.proven)
        # HiGHS stops by default at a gap of 1e-4.
        assert not run.proven or -1e-9 <= run.welfare / peer.welfare - 1 <= 1e-4, path
        ratios.append(run.seconds / peer.seconds)
        return path.stem, seconds(run), *cells(path, seconds), f"{ratios[-1]:.3f}"

    def early(path):
        run = solve(path, EARLY_SECONDS)
        for peer in peers[path].values():
            assert max(run.welfare, peer.welfare) <= min(run.bound, peer.bound) * (1 + 1e-9), path
        return path.stem, welfare(run), *cells(path, welfare)

    table("CPU seconds to a proof", ["File", "bidlab", *PEERS, "Ratio"], map(timed, easy))
    if ratios:
        print(f"\nGeometric mean of the ratios to the better peer: {geometric_mean(ratios):.3f}")
    title = f"Welfare and gap: ours after {EARLY_SECONDS} s, the peers' after {PEER_SECONDS} s"
    table(title, ["File", "bidlab", *PEERS], map(early, hard))


def seconds(run):
    return f"{run.seconds:.3g}" if run.proven else "no proof"


def welfare(run):
    return f"{run.welfare:,.1f} ({1 - run.welfare / run.bound:.1%})"


if __name__ == "__main__":
    cyclopts.run(main)
