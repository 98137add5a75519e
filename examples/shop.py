"""A shop that prices from a menu, hears of outcomes late, and restarts every night."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from multiscale import PostedPricer, best_fixed_price

MENU, COST = [14.99, 19.99, 24.99, 29.99, 39.99, 49.99, 69.99, 99.99], 12.0
rng = np.random.default_rng(0)


def visitors(count):
    """What each would pay. The shop never sees this."""
    return rng.lognormal(np.log(30), 0.6, count)


with TemporaryDirectory() as folder:
    state = Path(folder) / "pricer.json"
    pricer = PostedPricer(prices=MENU, cost=COST, seed=0)
    pricer.warm_start(prices=[19.99] * 500, sold=visitors(500) >= 19.99)  # last month's log
    pricer.save(state)

    everyone = visitors((14, 10, 30))  # days, hours, visitors
    for day, hours in enumerate(everyone, 1):
        pricer = PostedPricer.load(state)
        for hour in hours:
            offers = [pricer.offer() for _ in hour]
            for offer, value in zip(offers, hour, strict=True):  # the hour's outcomes come together
                pricer.observe(offer.id, sold=value >= offer.price)
        pricer.save(state)
        paid = pricer.revenue / pricer.sales
        print(f"day {day:2}: mean price {paid:5.2f}, profit {pricer.profit:7,.0f}")

best = best_fixed_price(everyone.ravel(), prices=MENU, cost=COST)
print(f"the best fixed price, {best.price}, would have made {best.profit:,.0f}")
