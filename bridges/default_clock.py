"""The clock of a baseline auction whose user names none."""

from auctions import CCA, Increment, Instance, Mechanism, PriceRule, presets, sats
from bridges.clock import MultiScaleClock


def default_clock(kind: type[Mechanism], instance: Instance) -> PriceRule:
    """Return the increment rule if the market has start prices, or else the multi-scale clock.

    A market file may give start prices. For SATS the authors calibrated them, with an increment
    for the 100 rounds of the CCA, and a larger one for the 20 that precede ML rounds.
    """
    if isinstance(instance, sats.SatsInstance):
        return presets.calibrated_clock("cca" if kind is CCA else "mlhca", instance)[0]
    start_prices = getattr(instance, "start_prices", None)
    return MultiScaleClock() if start_prices is None else Increment(start_prices)
