"""What is compared between runs, and what `bidlab price` shows of a few."""

from collections.abc import Callable, Iterator, Sequence

from bidlab.price.settings import Settings
from bidlab.reports.view import Measure, Sheet, View, amount, percent
from bidlab.runs.records import RunRecord, grouped, mean

_NAMED = 10  # products in a remark
_DOUBTS = {
    "no sales": "nothing was sold at a price above 0, so the best price cannot be told.",
    "no refusals": "every offer sold. If the file lists only sales, add the visitors or refusals.",
    "no stock": "there is nothing left to sell.",
    "one price": "the prices do not vary enough for so few sales to tell the best. Try the next.",
    "edge": "the best price may lie far outside the prices tried. Move in steps, and fit again.",
    "untried": "the best price lies outside the prices tried, where the curve is a forecast.",
}
_NOT_RANDOM = (
    "Prices that were not set at random can mislead: if they were raised when demand was high, "
    "buyers seem not to mind them."
)


def _show(records: Sequence[RunRecord]) -> Iterator[str | Sheet]:
    first = records[0]
    yield f"{'Played' if 'expected_profit' in first else 'Read'} {first['read']}."
    if "next_price" in first:  # a fit, which no seed changes
        fits = grouped(records, "seed")[first["seed"]]
        for each in grouped(fits, "setting").values():
            yield from _advice(each)
            yield from _effects(each)
        yield _NOT_RANDOM
        return
    for runs in grouped(records, "problem").values():
        yield _replays(runs)
        yield from _effects([run for run in runs if "effects" in run][:1])
    if not first["bounded"] and len(grouped(records, "algorithm")) > 1:
        yield "Pass --low and --high to narrow the range and to add the single-scale baselines."


def _advice(records: Sequence[RunRecord]) -> Iterator[str | Sheet]:
    """Show each product's best price, and then what is doubtful about it."""
    first, rows = records[0], []
    by = [first["by"]] if "by" in first else []
    terms = [key for key in ("cost", "stock", "horizon") if any(it.get(key) for it in records)]
    for it in records:
        tried = it.get("tried", ())
        rows.append(
            [
                *[it.get("part", "")] * len(by),
                f"{it['units']:,.0f}",
                _span(*tried) if tried else "-",
                *(_money(it[key]) if key == "cost" else f"{it.get(key, 0):,}" for key in terms),
                _money(it["best_price"]),
                _span(it["best_price_low"], it["best_price_high"])
                + ", or beyond" * (it["doubt"] == "edge"),
                _money(it["next_price"]),
            ]
        )
    title = f"The price that earns most {'profit' if 'cost' in terms else 'revenue'}"
    if "stock" in terms:
        unit = "visitors" if first["per_visitor"] else "rows"
        title += f" from the stock, over the horizon's {unit}"
    title += ", and the one most worth trying next."
    header = *by, "units sold", "prices tried", *terms, "best price", "90% interval", "next price"
    yield Sheet(title, header, rows, text_columns=len(by))
    for doubt, those in grouped(records, "doubt").items():
        if doubt:
            names = ", ".join(it.get("part", "this file") for it in those[:_NAMED])
            names += f" and {len(those) - _NAMED:,} more" * (len(those) > _NAMED)
            yield f"For {names}, {_DOUBTS[doubt]}"
    if not first["per_visitor"]:
        yield "There are no visitors, so each row counts as the total of a like period."
    if "cost" not in terms:
        yield "Pass --cost to maximise profit."


def _effects(records: Sequence[RunRecord]) -> Iterator[Sheet]:
    """Show what each feature does to the best price."""
    by = [records[0]["by"]] if records and "by" in records[0] else []
    rows = [
        [
            *[run.get("part", "")] * len(by),
            it["feature"],
            level(it["base"]),
            level(it["value"]),
            f"{it['factor']:#.3g}",
            f"{it['low']:#.3g} to {it['high']:#.3g}",
            *([_money(it["best_price"])] if "best_price" in it else []),
        ]
        for run in records
        for it in run.get("effects", ())
    ]
    if rows:
        title = "The factor by which each feature changes the best price"
        header = [*by, "feature", "from", "to", "factor", "90% interval"]
        if "next_price" in records[0]:
            title += ". The price above is for the values under 'from'."
            header.append("best price")
        else:
            title += f", as learned under seed {records[0]['seed']}."
        yield Sheet(title, header, rows, text_columns=len(by) + 3)


def _replays(records: Sequence[RunRecord]) -> Sheet:
    """Compare the pricers, as means over seeds, with the benchmarks."""
    first, by_name, best = records[0], grouped(records, "setting"), mean(records, "best_profit")
    score = "expected_profit" if (is_scenario := "expected_profit" in first) else "profit"

    def row(label: str, profit: float, sold: float | None = None) -> list[str]:
        share = f"{profit / best:.1%}" if best > 0 else "-"
        return [label, amount(profit), share, "" if sold is None else f"{sold:.1%}"]

    rows = [row(k, mean(runs, score), mean(runs, "market_share")) for k, runs in by_name.items()]
    if is_scenario:
        rows.append(row("a seller who knows the demand", best))
    else:
        choice = first.get("best_auction") or amount(mean(records, "best_price"))
        rows.append(row(f"best in hindsight: {choice}", best, mean(records, "best_market_share")))
    if "guarded_profit" in first:
        price = f": {amount(mean(records, 'guarded_price'))}" if "guarded_price" in first else ""
        rows.append(row(f"best with that market share{price}", mean(records, "guarded_profit")))
    seeds = len(records) // len(by_name)
    told = "the buyers' values" if first["feedback"] == "values" else "only whether each offer sold"
    title = f"{first['part']}: " if "part" in first else ""
    top = f"to {first['high']:.3g}" if first["bounded"] else "up"
    title += f"Pricers chose from {first['low']:.3g} {top} and were told {told}."
    title += "" if first["stock"] is None else f" They had {first['stock']:,} units."
    if len(grouped(records, "algorithm")) > 1:
        title += " The baselines do not pace them." * (first["stock"] is not None)
        title += " The baselines see no features." * any("effects" in it for it in records)
    header = "pricer", "profit" if first["cost"] else "revenue", "of best", "sold"
    return Sheet(title + f" Means of {seeds} seeds." * (seeds > 1), header, rows)


def level(value: float | str) -> str:
    """Format a feature's value."""
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _money(price: float | None) -> str:
    return "-" if price is None else amount(price)


def _span(low: float | None, high: float | None) -> str:
    return _money(low) if low == high else f"{_money(low)} to {_money(high)}"


def _advised(key: str) -> Callable[[RunRecord], float | None]:
    return lambda run: run.get(key) if "next_price" in run else None


def _share_of_best(run: RunRecord) -> float | None:
    return None if "expected_profit" in run else percent("profit", of="best_profit")(run)


VIEW = View(
    "Pricing",
    "buyers",
    Settings,
    method="algorithm",
    measures={
        "revenue": Measure("revenue", lambda run: run["revenue"]),
        "share_of_best": Measure("profit (% of best fixed)", _share_of_best, tested=True),
        "share_of_clairvoyant": Measure(
            "profit (% of clairvoyant)", percent("expected_profit", of="best_profit"), tested=True
        ),
        "percent_sold": Measure("sold (%)", percent("market_share")),
        "best_price": Measure("best price", _advised("best_price")),
        "best_price_low": Measure("at least (95%)", _advised("best_price_low")),
        "best_price_high": Measure("at most (95%)", _advised("best_price_high")),
        "next_price": Measure("next price", _advised("next_price")),
    },
    show=_show,
    compared=("algorithm", "features"),
    averaged=("path",),
)
