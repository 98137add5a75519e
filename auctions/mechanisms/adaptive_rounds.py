"""The rounds in which the bidders' answers decide what they are asked, and for how long."""

from dataclasses import KW_ONLY, replace

import numpy as np

from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.candidates import unvalued
from auctions.mechanisms.contest import Contest
from auctions.mechanisms.demand_rounds import DemandRounds
from auctions.mechanisms.economies import MAIN, Economies, RotatingEconomies
from auctions.mechanisms.phase import Turn
from auctions.mechanisms.prospects import prospects
from auctions.mechanisms.single_rounds import ClearingValues
from auctions.mechanisms.standstill import Standstill, nothing_new
from auctions.optimisers.search import Optimiser, Search
from auctions.prices.scatter import recent_prices, scattered
from auctions.vocabulary.arrays import Bundle, Prices
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import Query


@part
class AdaptiveRounds:
    """Spend what remains of a budget on the questions that suit each bidder.

    A bidder is *modelled* while her network predicts her values better than the table of her own
    bids does. She is asked for her bundles in the predicted optima of the economies. For the others
    there are demand queries at scattered prices, and then a value query for each bundle that they
    have named. The two kinds of bidder share the rounds in proportion to their largest bids.

    Parameters
    ----------
    queries
        The most that a bidder is asked in the whole auction.
    ml_rounds
        Demand rounds that come first, if the modelled bidders have most at stake.
    patience
        The networks' questions end once so many rounds have changed neither welfare nor VCG
        revenue, and scattered prices once twice as many have brought no new bundle.
    economies, learner, optimiser
        As in `ValueRounds`.
    """

    queries: int
    ml_rounds: DemandRounds | None = None
    _: KW_ONLY
    patience: int = 12
    economies: Economies = RotatingEconomies()
    learner: Training = MixedTraining()
    optimiser: Optimiser = Search()

    def __post_init__(self) -> None:
        check_counts(self, "queries")
        check_counts(self, "patience", least=1)

    def next_query(self, turn: Turn) -> Query | None:
        reports, state = turn.reports, turn.state
        contest, left = Contest(reports, state), self.queries - reports.queries
        if turn.step == 0:
            state["centre"] = recent_prices(reports.prices, "AdaptiveRounds")
            state.update(rounds=int(left.max()), ml=0, ml_state={}, scattered=0, predicted=0)
            listed = [i for i in reports.active if left[i] > 0 and not unvalued(reports, i)]
            if any((probes := {i: contest.probe(i) for i in listed}).values()):
                return turn.value_query(probes)
        contest.score()
        if clearing := ClearingValues().next_query(replace(turn, step=0)):
            return clearing  # at once, while the budget still allows it
        while True:
            tables = [i for i in reports.active if contest.table_wins(i)]
            modelled = [i for i in reports.active if left[i] > 0 and not contest.table_wins(i)]
            named = {i: unvalued(reports, i) for i in tables}
            # A demand round costs everybody a query, and then another for the bundle that it finds.
            affordable = all(left[i] >= len(named.get(i, ())) + 2 for i in reports.active)
            if affordable and (query := self._ml_round(turn, tables, modelled)):
                return query
            if modelled and self._networks_are_done(turn):
                modelled = []
            if affordable and self._scatter_is_due(turn, tables, modelled):
                state["scattered"] += 1
                return turn.demand_query(_scattered_for(turn, tables))
            asked = {i: bundles[: max(left[i], 0)] for i, bundles in named.items()}
            asked |= self._ask_networks(turn, contest, modelled) if modelled else {}
            if any(asked.values()):
                return turn.value_query(asked)
            if not modelled:
                return None

    def _ml_round(self, turn: Turn, tables: list[int], modelled: list[int]) -> Query | None:
        state = turn.state
        if self.ml_rounds is None or state["predicted"] or state["scattered"]:
            return None
        stakes = turn.reports.largest_bids()
        if stakes[modelled].sum() <= stakes[tables].sum():
            return None
        inner = replace(turn, step=state["ml"], state=state["ml_state"])
        query = self.ml_rounds.next_query(inner)
        state.update(ml=state["ml"] + (query is not None), ml_state=inner.state)
        if self.ml_rounds.learner == self.learner:
            turn.networks = inner.networks
        return query

    def _networks_are_done(self, turn: Turn) -> bool:
        if turn.state["predicted"] >= _network_rounds(turn):
            return True
        return Standstill(turn.reports, turn.state).reached(turn.state["predicted"], self.patience)

    def _scatter_is_due(self, turn: Turn, tables: list[int], modelled: list[int]) -> bool:
        scattered, patience = turn.state["scattered"], 2 * self.patience
        if turn.ascending or not tables:
            return False
        if scattered >= patience and nothing_new(turn.reports, tables, patience):
            return False
        stakes = turn.reports.largest_bids()
        due = turn.state["predicted"] * stakes[tables].sum()
        return bool((scattered + 1) * stakes[modelled].sum() <= due)

    def _ask_networks(
        self, turn: Turn, contest: Contest, modelled: list[int]
    ) -> dict[int, list[Bundle]]:
        panel, state, asked = turn.train(self.learner), turn.state, {}
        planning = replace(turn, contenders=Standstill(turn.reports, state).winners)
        [plan] = self.economies.plan(planning, [state["predicted"]], _network_rounds(turn))
        left_out = int(np.bincount(plan[turn.reports.active] - MAIN).argmax()) + MAIN
        state["predicted"] += 1
        for bidder, bundle in prospects(turn, panel, self.optimiser, left_out, modelled).items():
            if bundle is None:
                contest.concede(bidder)
            else:
                contest.enter(bidder, bundle, panel.networks[bidder].values([bundle])[0])
                asked[bidder] = [bundle]
        return asked


def _network_rounds(turn: Turn) -> int:
    """Return the rounds that the demand queries have left to the networks' questions."""
    return turn.state["rounds"] - turn.state["ml"] - turn.state["scattered"]


def _scattered_for(turn: Turn, bidders: list[int]) -> Prices:
    """Scatter prices that one of these bidders can afford, so that small ones are heard too.

    Large bidders decide the welfare, but small ones may decide what those pay. So she is drawn
    half by her largest bid and half uniformly, and no markup starts above that bid.
    """
    stakes, centre = turn.reports.largest_bids()[bidders], turn.state["centre"]
    if (stakes := stakes[stakes > 0]).size:
        chances = (stakes / stakes.sum() + 1 / stakes.size) / 2
        centre = np.minimum(centre, turn.market.reserves + turn.rng.choice(stakes, p=chances))
    return scattered(centre, turn.market, turn.rng)
