"""Efficiency, queries needed and revenue, beside the published figures."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtr

from benches.output import curve, interval, percent, plus_minus, table
from benches.paper import published
from benches.paper.runs import FOLDER, QUERIES, Domain, collect, mechanism_of
from bidlab.reports import statistics
from bidlab.reports.statistics import Mean
from bidlab.reports.style import figure, looks

LEAST_SEEDS = 10  # for any verdict
_BIDS = {"own": "", "raised": ", raised", "efficiency": ", profit-max"}
_COMPARISON = "seeds", "ours", "published", "verdict"
_FLOOR = 1e-3  # of the logarithmic axis, in per cent


def efficiency(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    designs: tuple[str, ...] = ("cca", "ml-cca", "mlhca", "mlca", "boca-default", "random"),
    seeds: int = 20,
    folder: Path = FOLDER,
) -> None:
    """Table 2 and Figure 4: efficiency loss, and the queries that MLHCA needs to beat others."""
    runs = {
        (at, design): collect(folder, at, design, seeds) for at in domains for design in designs
    }
    losses, needed = [], []
    for (domain, design), kept in runs.items():
        for bids, suffix in _BIDS.items():
            key, names = (mechanism_of(design), bids), (domain.upper(), design + suffix)
            if key in published.LOSS:
                compared = compare(percent(1 - kept[bids]), published.LOSS[key][domain])
                losses.append([*names, *compared, f"{kept['seconds'].mean():.1f}"])
            if key in published.QUERIES_NEEDED and (domain, "mlhca") in runs:
                ours = queries_needed(np.stack(runs[domain, "mlhca"]["true"]), kept[bids])
                needed.append([*names, ours or "-", published.QUERIES_NEEDED[key][domain] or "-"])
    table("Efficiency loss in %", ["domain", "mechanism", *_COMPARISON, "seconds"], losses)
    table("Queries that MLHCA needs", ["domain", "to beat", "ours", "published"], needed)

    with figure(folder / "figure-4.png", len(domains)) as axes:
        for axis, domain in zip(axes, domains, strict=True):
            for design, look in zip(designs, looks(), strict=False):
                kept = runs[domain, design]
                curve(axis, kept["at"][0], 1 - np.stack(kept["true"]), design, look)
            axis.set_yscale("symlog", linthresh=_FLOOR)
            axis.set(title=domain.upper(), ylabel="efficiency loss, %", ylim=(0, 100))
            axis.legend(title="mechanism (seeds)", fontsize="small")


def revenue(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    designs: tuple[str, ...] = ("mlhca", "boca-default"),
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
            kept = collect(folder, domain, design, seeds)
            theirs = published.REVENUE.get(mechanism_of(design), {}).get(domain)
            compared = compare(Mean(kept["revenue_share"][~kept["cleared"]]), theirs)
            rows.append([domain.upper(), design, *compared, interval(Mean(kept["revenue_share"]))])
    table("Revenue in % of the optimum", ["domain", "mechanism", *_COMPARISON, "all runs"], rows)


def paired(
    results: Path,
    /,
    *,
    designs: tuple[str, ...] = ("ml-cca", "mlhca", "mlca", "boca-default"),
    seeds: int = 20,
    folder: Path = FOLDER,
) -> None:
    """Compare our runs, seed by seed, with the authors' results.

    Parameters
    ----------
    results
        A folder with boca_mrvm_per_seed.csv (seed, boca_efficiency, mvnn_mlca_efficiency) and
        mlcca_per_seed.csv (domain, mechanism, seed, round, clock), from the authors' exports.
    """
    boca = pd.read_csv(results / "boca_mrvm_per_seed.csv", index_col="seed")
    clock = pd.read_csv(results / "mlcca_per_seed.csv", index_col="seed")
    last = clock[(clock["round"] == QUERIES) & (clock["mechanism"] == "ML-CCA")]
    on_mrvm = {"mlca": ("MLCA", "mvnn_mlca"), "boca": ("BOCA", "boca"), "mlhca": ("BOCA", "boca")}
    pairs, rows = [], []
    for design in designs:
        if design == "ml-cca":
            pairs += [
                (d.lower(), design, "ML-CCA", it["clock"]) for d, it in last.groupby("domain")
            ]
        elif other := on_mrvm.get(mechanism_of(design)):
            pairs.append(("mrvm", design, other[0], boca[f"{other[1]}_efficiency"]))
    for domain, design, other, theirs in pairs:
        ours = collect(folder, domain, design, seeds).set_index("seed")["own"]
        ours, theirs = (100 * (1 - each) for each in ours.align(theirs, join="inner"))
        test, means = (
            statistics.paired(ours.to_dict(), theirs.to_dict()),
            (ours.mean(), theirs.mean()),
        )
        p = f"{test.p:.2g}" if len(ours) >= LEAST_SEEDS else "too few seeds"
        figures = len(ours), *map("{:.2f}".format, means), interval(test.difference), p
        rows.append([domain.upper(), design, other, *figures])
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
