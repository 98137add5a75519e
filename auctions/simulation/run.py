"""An auction whose queries go to simulated bidders."""

from collections.abc import Callable, Mapping
from typing import Any

from auctions.conduct import CONDUCTS, Conduct, Seat, Truthful
from auctions.mechanisms.auction import Auction, Mechanism
from auctions.simulation.participant import CorneredError, Participant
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
    seats = (
        Seat(each, i, auction.reports, auction.seed) for i, each in enumerate(instance.bidders)
    )
    bidders = {seat.name: Participant(auction, seat, conducts[seat.index]) for seat in seats}
    while (query := auction.ask()) is not None:
        answers, cornered = {}, []
        for name in auction.waiting_for:
            try:
                answers[name] = bidders[name].answer(query)
            except CorneredError:
                cornered.append(name)
        auction.tell(answers)
        for name in cornered:
            auction.withdraw(name, keep_bids=True)
        if watch is not None:
            watch(auction)
    return Result(auction, instance, tuple(each.curbed for each in bidders.values()))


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
