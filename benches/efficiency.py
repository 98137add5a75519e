"""The default MLHCA's efficiency, revenue and time, and what each of its departures buys."""

import cyclopts

import bidlab
from auctions import MixedTraining, Recipe
from benches.markets import mrvm_worlds


def trained(**recipe):
    return {"learner": MixedTraining(Recipe(**recipe))}


ABLATIONS = {
    "default": {},
    "one-input-per-item": {"learner": MixedTraining(segments=1)},
    "one-learning-rate": trained(balanced=False),
    "absolute-error": trained(loss="absolute"),
    "papers-schedule": {"ml_rounds": 20, "value_rounds": 60, "ml_price_rule": "nextprice"},
}
DESIGNS = ABLATIONS | {"30-queries": {"queries": 30}}
MARKETS = {
    "mrvm-no-groups": {"domain": "mrvm", "groups": False},
    "mrvm-10-worlds": {"domain": mrvm_worlds},
    "mrvm-100-bidders": {
        "domain": "mrvm",
        "bidders": {"local": 30, "regional": 40, "national": 30},
    },
}


def main(designs: str, /, *markets: str, seeds: str, out: str = "build/efficiency", jobs: int = 1):
    """Run "all" ablations, or some of DESIGNS with commas between, on domains or on MARKETS."""
    for market in markets:
        chosen = ABLATIONS if designs == "all" else designs.split(",")
        compared = [DESIGNS[name] | {"name": name} for name in chosen]
        faced, folder = MARKETS.get(market, {"domain": market}), f"{out}/{market}"
        faced = faced | {"true_vcg": not market.startswith("mrvm")}  # there it takes MILPs
        runs = bidlab.sweep("auction", *compared, **faced, seeds=seeds, out=folder, jobs=jobs)
        bidlab.report(folder).show()
        loss, queries = runs["efficiency_loss"], runs["demand_queries"] + runs["value_queries"]
        runs = runs.assign(worst=loss, exact=loss < 1e-7, queries=queries)
        print(runs.groupby("setting").agg({"worst": "max", "exact": "mean", "queries": "mean"}))


if __name__ == "__main__":
    cyclopts.run(main)
