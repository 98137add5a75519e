"""What the first value query does to efficiency, with and without the bridge bid."""

from pathlib import Path

import numpy as np

from benches.output import curve, interval, percent, table
from benches.paper import published
from benches.paper.runs import FOLDER, Domain, collect
from bidlab.reports.style import figure, looks

_LAST_DEMAND = 40
_SHOWN = 41, 45, 60, 100


def bridge(
    *, domains: tuple[Domain, ...] = published.DOMAINS, seeds: int = 10, folder: Path = FOLDER
) -> None:
    """Figures 2 and 3: the bridge bid. Runs whose market cleared are left out.

    Both variants have the same seeds and the same demand rounds.
    """
    rows = []
    with figure(folder / "figures-2-and-3.png", 2 * len(domains)) as axes:
        for domain, left, right in zip(domains, axes[::2], axes[1::2], strict=True):
            both = (collect(folder, domain, each, seeds) for each in ("mlhca", "mlhca-no-bridge"))
            bridged, without = (runs[~runs["cleared"]] for runs in both)
            if without.empty:
                continue
            queries, variants = without["at"].iloc[0], {"with": bridged, "without": without}
            for (name, runs), look in zip(variants.items(), looks(), strict=False):
                path, inferred = np.stack(runs["true"]), np.stack(runs["inferred"])
                curve(left, queries, path, f"{name} the bridge bid", look)
                gains = [path[:, query - 1] - path[:, _LAST_DEMAND - 1] for query in _SHOWN]
                jump = inferred[:, _LAST_DEMAND] / inferred[:, _LAST_DEMAND - 1] - 1
                means = map(percent, [path[:, _LAST_DEMAND - 1], *gains, jump])
                rows.append([domain.upper(), name, len(runs), *map(interval, means)])
            for name, look in zip(("true", "inferred"), looks(), strict=False):
                welfare = np.stack(without[name])
                curve(right, queries, welfare / welfare[:, [_LAST_DEMAND - 1]], name, look)
            left.set(title=domain.upper(), ylabel="efficiency, %")
            right.set(title="without the bridge bid", ylabel="welfare, % of that at query 40")
            left.legend()
            right.legend()
    header = ["domain", "bridge bid", "seeds", "efficiency at 40"]
    header += [*(f"change by {query}" for query in _SHOWN), "rise of inferred welfare at 41"]
    table("The bridge bid, in %", header, rows)
