"""`bidlab price`: pricers on a file of buyers' values, or the next price after a log of offers."""

from pathlib import Path
from typing import Literal

COMPARED = {
    "sales": ["guarded-ucb", "bandit-msmw", "exp3"],
    "values": ["guarded-leader", "msmw", "hedge"],
}


def price(
    file: Path,
    /,
    *,
    column: str | None = None,
    feedback: Literal["sales", "values"] | None = None,
    low: float | None = None,
    high: float | None = None,
    ratio: float | None = None,
    prices: str | None = None,
    cost: float = 0.0,
    algorithms: str | None = None,
    delta: float = 0.0,
    group: str | None = None,
    experts: Literal["reserve-and-cap", "myerson"] = "reserve-and-cap",
    sold: str | None = None,
    seed: int | None = None,
    seeds: str | None = None,
    decimal: Literal[".", ","] | None = None,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """Replay buyers' values through pricers, or recommend a price from a log of offers.

    Parameters
    ----------
    file
        A CSV file with one buyer to a row: her value, or a price and whether it sold.
    column
        The column of values or prices, if the file has several of numbers.
    feedback
        What a pricer is told after each buyer: whether she bought (the default), or her value.
    low
        The lowest price; 1e-6 by default.
    high
        The highest price; 1e12 by default.
    ratio
        The step from one price to the next; 1.1 by default, and 1.2 with --group.
    prices
        The allowed prices, like 4.99,9.99,19.99, in place of that grid.
    cost
        The cost of a unit. Pricers then maximise profit.
    algorithms
        The pricers to compare, like guarded-ucb,thompson, or all. By default, the table has the
        recommended one, the paper's and a single-scale baseline, and --json only the first.
    delta
        Also show the best price that sells to at least this share of the buyers.
    group
        A column whose equal entries make one round of a multi-buyer auction.
    experts
        The auctions to choose from, with --group.
    sold
        The column of outcomes in a log of offers, if it is not called sold.
    seed
        The seed of the random offers; 0 by default.
    seeds
        Several seeds, like 1-20. The table shows means.
    decimal
        The decimal mark of a file that leaves it open.
    plot
        Write price paths and revenue to this PNG, SVG or PDF file.
    json
        Print one JSON object per run.
    """
    from json import dumps

    from rich.console import Console

    from bidlab.commands.flags import parse_numbers, with_progress
    from bidlab.experiments.price import Settings, run_on
    from bidlab.experiments.seeds import parse_seeds
    from bidlab.tables.price import log_report, replay_report
    from multiscale.pricing.algorithms import FULL_INFORMATION, POSTED

    if seed is not None and seeds is not None:
        raise ValueError("give --seed or --seeds, not both")
    settings = Settings(
        file=file,
        column=column,
        group=group,
        sold=sold,
        decimal=decimal,
        feedback=feedback,
        experts=experts,
        low=low,
        high=high,
        ratio=ratio,
        prices=parse_numbers(prices, "--prices"),
        cost=cost,
        delta=delta,
    )
    data, revealed = settings.read(), settings.reveals_values()
    names = COMPARED["values" if revealed else "sales"]
    if algorithms == "all":
        names = list(FULL_INFORMATION if revealed else POSTED)
    elif algorithms is not None:
        names = [name.strip() for name in algorithms.split(",")]
    elif json or data.sold is not None:
        names = names[:1]
    runs = [(name, each) for name in names for each in parse_seeds(seeds or str(seed or 0))]
    records = [
        run_on(data, settings.model_copy(update={"algorithm": name}), each)
        for name, each in with_progress(runs)
    ]
    if json:
        print(*map(dumps, records), sep="\n")
    else:
        Console().print(replay_report(records) if data.sold is None else log_report(records[0]))
    if plot is not None:
        _draw(plot, records)


def _draw(path: Path, records: list[dict]) -> None:
    from bidlab.plots.price import plot_demand, plot_prices, plot_revenue
    from bidlab.plots.style import figure

    if "log" in records[0]:
        with figure(path) as (axis,):
            plot_demand(axis, records[0])
    else:
        with figure(path, panels=2) as (left, right):
            plot_prices(left, records)
            plot_revenue(right, records)
