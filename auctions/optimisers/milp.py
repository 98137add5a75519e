"""Exact optima over networks, by mixed-integer programming."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from auctions.highs import InfeasibleError, Program, TimeLimitError, maximise
from auctions.networks.panel import Panel
from auctions.optimisers.formulation import Formulation
from auctions.optimisers.search import Optimiser, Prediction, Search
from auctions.vocabulary.arrays import Allocation, Bundles, Prices
from auctions.vocabulary.parts import check_positive, part

_TOP = 1e3  # what the largest amount is scaled to


class TimeLimitWarning(UserWarning):
    """A MILP ran out of time, so that its result may not be optimal.

    Examples
    --------
    >>> with warnings.catch_warnings(action="error", category=TimeLimitWarning):
    ...     pass  # an auction run here fails rather than use an unproven optimum
    """


@part
class Milp:
    """Solve demand and welfare as mixed-integer programs, with HiGHS.

    Parameters
    ----------
    time_limit
        Seconds for each program. After that, the best bundles so far are returned with the status
        "time limit" and a `TimeLimitWarning`.
    gap
        The share by which an "optimal" result may fall short of the proven bound.
    incumbent
        Finds the solution that HiGHS starts from, and that the result is never worse than.

    Examples
    --------
    >>> from auctions import Layer, Market, Network
    >>> any_unit = Layer(np.array([[2.0]]), np.zeros(1), np.ones(1))
    >>> networks = [Network.from_layers([2], [any_unit], [1.0], scale=v) for v in (3, 5)]
    >>> panel, rng = Panel(Market([2], bidders=2), networks), np.random.default_rng(0)
    >>> found = Milp().demand(panel, np.array([4.0]), rng)
    >>> found.bundles.tolist(), found.status
    ([[0], [1]], 'optimal')
    """

    time_limit: float = 600.0
    gap: float = 0.0
    incumbent: Optimiser | None = Search()

    def __post_init__(self) -> None:
        check_positive(self, "time_limit")
        check_positive(self, "gap", or_zero=True)

    def demand(
        self,
        panel: Panel,
        prices: Prices,
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction:
        bundles, optimal = np.zeros_like(panel.market.ceilings), True
        if self.incumbent is not None:
            bundles = self.incumbent.demand(panel, prices, rng, start).bundles.copy()
        for bidder in range(len(bundles)):
            found, proven = self._solve(panel, [bidder], {}, prices, bundles)
            assert found is not None  # she may always keep what she has
            bundles[bidder], optimal = found[bidder], optimal and proven
        return Prediction(bundles, panel.values(bundles), self._status(optimal))

    def allocate(
        self,
        panel: Panel,
        bidders: Sequence[int],
        forbidden: Mapping[int, Bundles],
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction | None:
        known = None
        if self.incumbent is not None:
            first = self.incumbent.allocate(panel, bidders, forbidden, rng, start)
            known = None if first is None else first.bundles
        found, optimal = self._solve(panel, list(bidders), forbidden, panel.market.reserves, known)
        status = self._status(optimal)
        return None if found is None else Prediction(found, panel.values(found), status)

    def _solve(
        self,
        panel: Panel,
        bidders: list[int],
        forbidden: Mapping[int, Bundles],
        prices: Prices,
        known: Allocation | None,
    ) -> tuple[Allocation | None, bool]:
        """Return the bundles that gain `bidders` the most over `prices`, and if that is proven."""
        market, found = panel.market, np.zeros_like(panel.market.ceilings)
        parts = {
            i: Formulation(
                panel.networks[i],
                market.ceilings[i],
                int(market.max_units[i]),
                forbidden.get(i, found[:0]),
            )
            for i in bidders
            if market.max_units[i]
        }
        forced = {i for i in bidders if i in forbidden and not forbidden[i].any(axis=1).all()}
        if forced - parts.keys():
            return None, True
        if not parts:
            return found, True
        top = sum(each.top for each in parts.values()) or 1.0
        # Unless she is made to, nobody takes a unit that costs more than any value.
        costs = prices if forced else np.minimum(prices, 2 * top)
        program = _joined([*parts.values()], costs, market.capacities, _TOP / max(top, costs.max()))
        try:
            solution = maximise(
                program,
                gap=self.gap,
                time_limit=self.time_limit,
                start=None if known is None else _point(parts, known),
                presolve="off",  # with it, HiGHS calls worse bundles optimal
                mip_feasibility_tolerance=1e-8,
            )
        except (InfeasibleError, TimeLimitError) as error:
            return known, isinstance(error, InfeasibleError)
        ends = np.cumsum([each.size for each in parts.values()])
        for (bidder, each), x in zip(parts.items(), np.split(solution.x, ends[:-1]), strict=True):
            found[bidder] = each.counts() @ x

        def gain(bundles: Allocation) -> float:
            return (panel.values(bundles) - bundles @ prices)[bidders].sum()

        return found if known is None else max(found, known, key=gain), solution.optimal

    def _status(self, optimal: bool) -> str:
        if optimal:
            return "optimal"
        warnings.warn(
            f"a MILP over networks reached its time limit of {self.time_limit:g} s; "
            "its best solution so far is used, which may not be optimal",
            TimeLimitWarning,
            stacklevel=1,
        )
        return "time limit"


def _point(parts: Mapping[int, Formulation], allocation: Allocation) -> np.ndarray:
    return np.concatenate([each.point(allocation[bidder]) for bidder, each in parts.items()])


def _joined(
    parts: Sequence[Formulation], prices: Prices, capacities: np.ndarray, scale: float
) -> Program:
    """Return the bidders' programs side by side, under the capacities."""
    programs = [each.program(prices) for each in parts]

    def stacked(field: str) -> np.ndarray:
        return np.concatenate([getattr(each, field) for each in programs])

    sold = sparse.hstack([each.counts() for each in parts])
    return Program(
        scale * stacked("gains"),
        sparse.vstack([sparse.block_diag([each.matrix for each in programs]), sold]),
        row_upper=np.append(stacked("row_upper"), capacities),
        upper=stacked("upper"),
        integer=stacked("integer"),
    )
