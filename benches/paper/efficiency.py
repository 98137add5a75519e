"""Efficiency, queries needed and revenue, beside the published figures."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtr

from benches.output import curve, interval, percent, plus_minus, table
from benches.paper import published
from benches.paper.runs import (
    DESIGNS,
    FOLDER,
    QUERIES,
    Design,
    Domain,
    collect,
    column,
    mechanism_of,
)
from bidlab.reports import statistics
from bidlab.reports.statistics import Mean
from bidlab.reports.style import figure, looks

LEAST_SEEDS = 10  # for any verdict
_BIDS = {"efficiency": "", "raised": ", raised", "profit_max": ", profit-max"}
_COMPARISON = "seeds", "ours", "published", "verdict"
_FLOOR = 1e-3  # of the logarithmic axis, in per cent


def efficiency(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    designs: tuple[Design, ...] = ("cca", "ml-cca", "mlhca", "mlca", "boca-default", "random"),
    seeds: int = 20,
    folder: Path = FOLDER,
) -> None:
    """Table 2 and Figure 4: efficiency loss, and the queries that MLHCA needs to beat the others.

    Parameters
    ----------
    designs
        The mechanisms to run. The tables also show all other runs in the folder.
    seeds
        How many of the authors' seeds to run them on, unless the folder has them already.
    """
    runs = {
        (domain, design): kept
        for domain in domains
        for design in DESIGNS
        if (kept := collect(folder, domain, design, seeds if design in designs else 0))
    }
    losses, needed = [], []
    for (domain, design), kept in runs.items():
        for bids, suffix in _BIDS.items():
            key, names = (mechanism_of(design), bids), (domain.upper(), design + suffix)
            if key in published.LOSS:
                compared = compare(percent(1 - column(kept, bids)), published.LOSS[key][domain])
                losses.append([*names, *compared, f"{column(kept, 'seconds').mean():.1f}"])
            if key in published.QUERIES_NEEDED and (domain, "mlhca") in runs:
                ours = queries_needed(column(runs[domain, "mlhca"], "path"), column(kept, bids))
                needed.append([*names, ours or "-", published.QUERIES_NEEDED[key][domain] or "-"])
    table("Efficiency loss in %", ["domain", "mechanism", *_COMPARISON, "CPU s"], losses)
    table("Queries that MLHCA needs", ["domain", "to beat", "ours", "published"], needed)

    with figure(folder / "figure-4.png", len(domains)) as axes:
        for axis, domain in zip(axes, domains, strict=True):
            for design, look in zip(DESIGNS, looks(), strict=False):
                if kept := runs.get((domain, design)):
                    curve(axis, kept[0]["queries"], 1 - column(kept, "path"), design, look)
            axis.set_yscale("symlog", linthresh=_FLOOR)
            axis.set(title=domain.upper(), ylabel="efficiency loss, %", ylim=(0, 100))
            axis.legend(title="mechanism (seeds)", fontsize="small")


def revenue(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    designs: tuple[Design, ...] = ("mlhca", "boca-default"),
    seeds: int = 20,
    folder: Path = FOLDER,
) -> None:
    """Table 6: VCG revenue as a share of the optimal welfare.

    The authors computed no payments where the market cleared, so the comparison leaves out those
    runs, and the last column has them all.
    """
    rows = []
    for domain in domains:
        for design in designs:
            if kept := collect(folder, domain, design, seeds):
                shares, uncleared = column(kept, "revenue"), ~column(kept, "cleared")
                theirs = published.REVENUE.get(mechanism_of(design), {}).get(domain)
                compared = compare(percent(shares[uncleared]), theirs)
                rows.append([domain.upper(), design, *compared, interval(percent(shares))])
    table("Revenue in % of the optimum", ["domain", "mechanism", *_COMPARISON, "all runs"], rows)


def paired(results: Path, /, *, folder: Path = FOLDER) -> None:
    """Compare the runs in the folder, seed by seed, with the authors' results.

    Parameters
    ----------
    results
        A folder with boca_mrvm_per_seed.csv (seed, boca_efficiency, mvnn_mlca_efficiency) and
        mlcca_per_seed.csv (domain, mechanism, seed, round, clock), from the authors' exports.
    """
    boca = pd.read_csv(results / "boca_mrvm_per_seed.csv", index_col="seed")
    clock = pd.read_csv(results / "mlcca_per_seed.csv", index_col="seed")
    last = clock[(clock["round"] == QUERIES) & (clock["mechanism"] == "ML-CCA")]
    pairs = [(d.lower(), "ml-cca", "ML-CCA", each["clock"]) for d, each in last.groupby("domain")]
    for design in DESIGNS:
        if mechanism_of(design) == "mlca":
            pairs.append(("mrvm", design, "MLCA", boca["mvnn_mlca_efficiency"]))
        elif mechanism_of(design) in ("boca", "mlhca"):
            pairs.append(("mrvm", design, "BOCA", boca["boca_efficiency"]))
    rows = []
    for domain, design, other, theirs in pairs:
        ours = {x["seed"]: 100 * (1 - x["efficiency"]) for x in collect(folder, domain, design)}
        if seeds := sorted(ours.keys() & set(theirs.index)):
            losses = 100 * (1 - theirs[seeds])
            test = statistics.paired(ours, losses.to_dict())
            means = f"{np.mean([ours[each] for each in seeds]):.2f}", f"{losses.mean():.2f}"
            difference = interval(test.difference)
            p = f"{test.p:.2g}" if len(seeds) >= LEAST_SEEDS else "too few seeds"
            rows.append([domain.upper(), design, other, len(seeds), *means, difference, p])
    header = "domain", "our", "their", "seeds", "ours", "theirs", "difference", "p"
    table("Efficiency loss in %, on the same seeds", header, rows)


def compare(ours: Mean, theirs: tuple[float, float | None] | None) -> list:
    """Return seeds, both figures, and whether they lie within their combined 95% interval."""
    cells = [ours.count, interval(ours)]
    if theirs is None:
        return [*cells, "-", "-"]
    mean, margin = theirs
    # Published figures are rounded to 0.01.
    if abs(ours.value - mean) <= math.hypot(ours.margin, margin or 0.0) + 0.005:
        verdict = "agrees"
    else:
        verdict = "lower" if ours.value < mean else "higher"
    return [*cells, plus_minus(*theirs), verdict if ours.count >= LEAST_SEEDS else "too few seeds"]


def queries_needed(paths: np.ndarray, finals: np.ndarray) -> int | None:
    """Return the first query at which `paths` beat `finals`, by Welch's one-sided test at 5%."""
    other = Mean(finals)
    if min(len(paths), other.count) < LEAST_SEEDS:
        return None
    for query, mean in enumerate(map(Mean, paths.T), start=1):
        lead, error = mean.value - other.value, math.hypot(mean.error, other.error)
        if lead > 1e-9:
            spread = sum(each.error**4 / (each.count - 1) for each in (mean, other))
            if not spread or stdtr(error**4 / spread, -lead / error) < 0.05:
                return query
    return None
