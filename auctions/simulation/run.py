"""An auction whose queries go to simulated bidders."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from auctions.conduct import CONDUCTS, Conduct, Seat, Truthful
from auctions.mechanisms.auction import Auction, Mechanism
from auctions.simulation.compliance import Compliance, CorneredError
from auctions.simulation.result import Result
from auctions.values.instance import Bidder, Instance
from auctions.vocabulary.arrays import is_whole
from auctions.vocabulary.market import Market
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery

Conducts = Conduct | str | Mapping[Any, Conduct | str]


def simulate(
    mechanism: Mechanism,
    instance: Instance,
    seed: int,
    *,
    conduct: Conducts = Truthful(),  # noqa: B008 (it is immutable)
    threads: int = 1,
    watch: Callable[[Auction], object] | None = None,
) -> Result:
    """Run a mechanism against an instance's bidders, who keep to its activity rules.

    Parameters
    ----------
    conduct
        How all bidders answer: a `Conduct`, or its name. In a dict by bidder's name or index, those
        who are left out are truthful.
    watch
        Is called with the auction after every round.

    Examples
    --------
    >>> from auctions import CCA, Increment, RaisedBids, domains
    >>> from auctions.conduct import Shading
    >>> mechanism = CCA(Increment(20.0), supplementary=RaisedBids())
    >>> blocks = domains.load("blocks", seed=1)
    >>> honest = simulate(mechanism, blocks, seed=0)
    >>> shaded = simulate(mechanism, blocks, seed=0, conduct={"bidder-1": Shading(0.5)})
    >>> bool(shaded.utilities[0] < honest.utilities[0])
    True
    """
    market = instance.market
    conducts = assign_conducts(conduct, market)
    auction = mechanism.start(market, seed, threads)
    bidders = {}
    for index, (name, bidder) in enumerate(zip(market.bidders, instance.bidders, strict=True)):
        seat = Seat(bidder, index, auction.reports, auction.seed)
        bidders[name] = conducts[index], Compliance(auction.reports, mechanism.activity_rules, seat)
    while (query := auction.ask()) is not None:
        answers, cornered = {}, []
        for name in auction.waiting_for:
            try:
                answers[name] = _respond(query, *bidders[name])
            except CorneredError:
                cornered.append(name)
        auction.tell(answers)
        for name in cornered:
            auction.withdraw(name, keep_bids=True)
        if watch is not None:
            watch(auction)
    return Result(auction, instance, tuple(rules.curbed for _, rules in bidders.values()))


def assign_conducts(conduct: Conducts, market: Market) -> list[Conduct]:
    """Return the conduct of each bidder."""
    if not isinstance(conduct, Mapping):
        return [_checked(conduct)] * market.n_bidders
    conducts: list[Conduct] = [Truthful()] * market.n_bidders
    for key, hers in conduct.items():
        is_index = is_whole(key) and 0 <= key < market.n_bidders
        conducts[key if is_index else market.bidder(key)] = _checked(hers)
    return conducts


def answer(query: Query, name: str, bidder: Bidder) -> Any:
    """Return a bidder's truthful answer to a query, in the form that `Auction.tell` takes."""
    if isinstance(query, DemandQuery):
        return bidder.demand(query.prices)
    if isinstance(query, ValueQuery):
        return bidder.values(query.bundles[name])
    bundles = bidder.best_bundles(query.prices, query.k)
    return list(zip(bundles, bidder.values(bundles), strict=True))


def _checked(conduct: Conduct | str) -> Conduct:
    if isinstance(conduct, str) and conduct in CONDUCTS:
        return CONDUCTS[conduct]()
    if not isinstance(conduct, Conduct):
        raise ValueError(
            f"a conduct must be one of {', '.join(CONDUCTS)}, or an instance of a subclass of "
            f"Conduct, got {conduct!r:.60}"
        )
    return conduct


def _respond(query: Query, conduct: Conduct, rules: Compliance) -> Any:
    """Return what her conduct says, as far as the activity rules allow it."""
    seat = rules.seat
    if isinstance(query, ValueQuery):
        bundles = np.array(query.bundles[seat.name])
        return rules.values(bundles, conduct.report(seat, bundles.copy()))
    perceived = conduct.perceive(seat, query.prices)
    if isinstance(query, DemandQuery):
        return rules.demand(query, perceived, conduct.demand(seat, perceived))
    bundles = np.asarray(seat.bidder.best_bundles(perceived, query.k))
    values = rules.values(bundles, conduct.report(seat, bundles.copy()))
    return list(zip(bundles, values, strict=True))
