"""A shop whose market falls, which hears of sales late, and which restarts every night."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from multiscale import PostedPricer, best_fixed_price

MENU, COST = [14.99, 19.99, 24.99, 29.99, 39.99, 49.99, 69.99, 99.99], 12.0
rng = np.random.default_rng(0)

# What each of 14 days' visitors would pay. The shop never sees this.
everyone = np.geomspace(60, 25, 14)[:, None] * rng.lognormal(0, 0.4, (14, 300))

with TemporaryDirectory() as folder:
    state = Path(folder) / "pricer.json"
    pricer = PostedPricer(prices=MENU, cost=COST, seed=0)
    pricer.warm_start(prices=[49.99] * 100, sold=[True] * 65 + [False] * 35)  # an old log
    pricer.save(state)

    unconfirmed = []
    for day, values in enumerate(everyone, 1):
        pricer = PostedPricer.load(state)
        for hour in values.reshape(10, -1):
            for id_ in unconfirmed:  # a payment takes an hour to clear
                pricer.observe(id_, sold=True)
            unconfirmed = []
            for value in hour:
                offer = pricer.offer()
                if value >= offer.price:
                    unconfirmed.append(offer.id)
                else:
                    pricer.observe(offer, sold=False)
        pricer.save(state)
        demand = pricer.demand(pricer.best_price)
        print(
            f"day {day:2}: the best price seems {demand.prices:.2f}, at which {demand.low:.0%} to "
            f"{demand.high:.0%} buy; profit so far {pricer.profit:,.0f}"
        )

best = best_fixed_price(everyone.ravel(), prices=MENU, cost=COST)
print(f"the best fixed price, {best.price}, would have made {best.profit:,.0f}")
