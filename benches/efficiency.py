"""The default MLHCA's efficiency, revenue and time, and what each of its departures buys."""

import cyclopts

import bidlab
from auctions import MixedTraining, Recipe, SampledEconomies
from benches.markets import mrvm_worlds
from bridges import mlhca


def trained(**recipe):
    return {"learner": MixedTraining(Recipe(**recipe))}


ABLATIONS = {
    "default": {},
    "one-input-per-item": {"learner": MixedTraining(segments=1)},
    "one-learning-rate": trained(balanced=False),
    "absolute-error": trained(loss="absolute"),
    "no-renewal": trained(renewal=0),
    "fresh-every-fourth": trained(warm_epochs=0) | {"mechanism": mlhca(block=4)},
    "wasted-queries": {"mechanism": mlhca(economies=SampledEconomies(), idle=True)},
}
DESIGNS = ABLATIONS | {"60-queries": {"ml_rounds": 10, "value_rounds": 30}}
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
        runs = bidlab.sweep("auction", *compared, **faced, seeds=seeds, out=folder, jobs=jobs)
        bidlab.report(folder).show()
        runs = runs.assign(worst=runs["efficiency_loss"], exact=runs["efficiency_loss"] < 1e-7)
        print(runs.groupby("setting").agg({"worst": "max", "exact": "mean", "cleared": "mean"}))


if __name__ == "__main__":
    cyclopts.run(main)
