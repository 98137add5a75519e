"""What is compared between auctions, and what `bidlab auction` shows of a few."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from bidlab.auction.settings import Settings
from bidlab.reports.view import Measure, Sheet, View, amount, percent
from bidlab.runs.records import RunRecord

_LISTED_BIDDERS = 20  # among more, only the winners get a row
_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "efficiency": ("efficiency", "{:.3%}".format),
    "welfare": ("welfare", amount),
    "revenue": ("revenue", amount),
    "true_vcg_revenue": ("true VCG revenue", amount),
    "prediction_error": ("prediction error", "{:.1%}".format),
    "seconds": ("seconds", "{:.2f}".format),
}


def _show(records: Sequence[RunRecord]) -> Iterator[str | Sheet]:
    """Show one auction in full, or a row for each of several."""
    first = records[0]
    rules = " and ".join(first[key] for key in ("price_rule", "ml_price_rule") if first[key])
    title = f"{first['setting']} on {first['domain']}" + f", prices by {rules}" * bool(rules)
    shown = {k: v for k, v in _FIGURES.items() if all(r.get(k) is not None for r in records)}
    if len(records) > 1:
        shown |= {f"{k}_queries": (f"{k} queries", "{:.4g}".format) for k in ("demand", "value")}
        means = {key: fmean(each[key] for each in records) for key in shown} | {"seed": "mean"}
        rows = [[str(r["seed"]), *(shown[k][1](r[k]) for k in shown)] for r in [*records, means]]
        yield Sheet(title, ["seed", *(name for name, _ in shown.values())], rows)
        return
    yield _winners(f"{title}, seed {first['seed']}", first)
    yield from (f"{name:18}{spell(first[key])}" for key, (name, spell) in shown.items())
    asked = f"{first['demand_queries']} demand, {first['value_queries']} value"
    yield f"{'queries':18}{asked}" + "; the market cleared" * first["cleared"]
    if round(first["optimum_gap"] or 0, 9):
        yield f"The optimum is known to within a share of {first['optimum_gap']:.2g}."


def _winners(title: str, record: RunRecord) -> Sheet:
    from auctions import Market  # which a report need not wait for

    describe, rows = Market([1] * len(record["items"]), 1, items=record["items"]).describe, []
    columns = (record[key] for key in ("bidders", "allocation", "bids", "payments", "utilities"))
    for name, bundle, *sums in zip(*columns, strict=True):
        if any(bundle):
            rows.append([name, describe(bundle), *map(amount, sums)])
        elif len(record["bidders"]) <= _LISTED_BIDDERS:
            rows.append([name, "nothing", "", "", ""])
    if len(rows) < (bidders := len(record["bidders"])):
        title += f": {len(rows):,} of {bidders:,} bidders won"
    return Sheet(title, ["bidder", "wins", "bid", "pays", "utility"], rows, text_columns=2)


def _efficiency_loss(record: RunRecord) -> float | None:
    efficiency = record["efficiency"]
    return None if efficiency is None else round(100 * (1 - efficiency), 10)  # no float noise


VIEW = View(
    "Auctions",
    "market",
    Settings,
    method="mechanism",
    measures={
        "deviator_utility": Measure(
            "deviator's utility",
            lambda run: run.get("deviator_utility"),
            tested=True,
            control=("conduct", "truthful"),
        ),
        "efficiency_loss": Measure("efficiency loss (%)", _efficiency_loss, tested=True),
        "revenue_share": Measure(
            "revenue (% of optimum)", percent("revenue", of="optimal_welfare"), tested=True
        ),
        "share_of_vcg": Measure("revenue (% of true VCG)", percent("revenue", "true_vcg_revenue")),
        "prediction_error_percent": Measure("prediction error (%)", percent("prediction_error")),
        "demand_queries": Measure("demand queries", lambda run: run["demand_queries"]),
        "value_queries": Measure("value queries", lambda run: run["value_queries"]),
        "seconds": Measure("seconds", lambda run: run["seconds"]),
    },
    show=_show,
    averaged=("efficiency_path",),
    capitals=("domain", "mechanism"),
)
