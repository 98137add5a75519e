"""Monotone UCB, the heuristic behind the default posted pricer. It keeps one favourite price.

In order of precedence, the favourite is:

1. a *probe*, while recent outcomes suggest that the scale of the values has jumped. Probes that
   confirm it end in a restart; one that does not ends the suspicion;
2. a *scout* well above the highest price ever sold, until enough buyers have refused one. Scouts
   find rare high values, and climb quickly from the bottom of the menu;
3. the price with the highest upper bound on its revenue, up to about twice the highest ever sold.
   That cap makes the top of the menu irrelevant.

The constants were tuned on synthetic values and two sets of real bids. No guarantee rests on them.
"""

import math

import numpy as np

from _bidlab.jit import kernel
from multiscale.checks import Floats
from multiscale.pricing.demand import TALLY, Records, bound_demand, fit_demand

FADE = 0.15  # the n-th outcome weighs n^FADE, so that early bad luck wears off
REVIEWS = 300  # the favourite is chosen again whenever the outcomes have grown by 1/REVIEWS

CAP = 1.8  # times the highest margin sold
CONFIDENCE = 0.2  # squared deviations in a bound, per unit of ln(outcomes)
# Just above a leader that sells well, trying costs little. The last two are times its demand.
NEAR, NEAR_REACH, NEAR_CONFIDENCE = 1.2, 0.8, 8.0
BOLDNESS = 0.75  # a cheaper price that promises this share of the best hope says more, sooner
BAND = 0.28  # one price stands for this width of log-margins,
CLOSE = 1.15  # or for a quarter of it within this factor of the leader
PATIENCE = 2000.0  # live outcomes after which a log no longer restrains optimism

SCOUT_JUMP = 5.0  # times the highest margin sold
SCOUT_AFTER, SCOUT_SHARE, SCOUT_REFUSALS = 650, 0.2, 14.0  # the last is times outcomes^(1/3)

PROBE_JUMP = 3.0  # at least, from the leader
SUSPICION = 12.0  # odds for a jump at which to probe, times outcomes^(1/3)
ALARM = 4e5  # odds at which to restart, times (outcomes / 1000)^3: an old tally is worth more
DROUGHT = 25.0  # missed sales in a row that show a fall too small for probes; grows likewise
SURE, JUMPED = 0.985, 0.95  # the most that the fit, and that a jump, may claim of one outcome

MEMORY = np.dtype(
    [
        ("favourite", "i8"),
        ("age", "i8"),  # outcomes since the last restart
        ("review", "i8"),  # the age at which to choose the favourite again
        ("last_round", "i8"),
        ("weight", "f8"),  # of one outcome now
        ("suspicion", "f8"),
        ("alarm", "f8"),
        ("worst_drought", "f8"),
        ("drought", "f8"),  # sales that were due since the last one above the lower probe
        ("odds", "f8", 2),  # CUSUM likelihood ratios of "nothing sells" and "everything sells"
        ("probe", "i8", 2),  # the prices that would tell
    ]
)


def new_state(margins: Floats) -> tuple[Records, Records]:
    """Return the tally and the memory of a seller who has seen nothing."""
    tally, memory = np.zeros(margins.size, TALLY), np.zeros(1, MEMORY)
    tally["margin"], memory["weight"], memory["odds"], memory["last_round"] = margins, 1, 1, -1
    review(tally, memory)
    return tally, memory


@kernel(inline=True, allocates=False)
def record(tally: Records, memory: Records, round_: int, arm: int, sold: bool) -> None:
    """Count one outcome, and change the favourite if it is time to."""
    state = memory[0]
    _watch(tally, memory, round_, arm, sold)
    up = int(state.odds[1] > state.odds[0])
    if state.odds[up] > state.alarm or state.drought > state.worst_drought:
        for j in range(tally.size):
            tally[j].offers = tally[j].sales = 0.0
        state.age = state.review = 0
        state.drought = 0.0
        state.weight = state.odds[0] = state.odds[1] = 1.0
    state.age += 1
    tally[arm].offers += state.weight
    tally[arm].sales += state.weight * sold
    if state.odds[up] > state.suspicion:
        state.favourite, state.review = state.probe[up], 0
    elif state.age >= state.review:
        review(tally, memory)


@kernel(inline=True, allocates=False)
def _watch(tally: Records, memory: Records, round_: int, arm: int, sold: bool) -> None:
    """Add one outcome to the evidence that the values have moved."""
    state = memory[0]
    expected = min(max(tally[arm].demand if sold else 1 - tally[arm].demand, 1 - SURE), SURE)
    for up in range(2):
        # Feedback out of sequence is often sorted by outcome, which must not look like a jump.
        odds = state.odds[up] if round_ == state.last_round + 1 else math.sqrt(state.odds[up])
        jumped = max(JUMPED, expected) if sold == up else min(1 - JUMPED, expected)
        state.odds[up] = max(odds * jumped / expected, 1.0)
    if not sold:
        state.drought += tally[arm].demand
    elif arm > state.probe[0] or state.probe[0] == 0:
        state.drought = 0.0
    if round_ != state.last_round + 1:
        state.drought /= 2
    state.last_round = round_


@kernel(allocates=False)
def review(tally: Records, memory: Records) -> None:
    """Refit the demand, and choose the favourite and the probes."""
    state = memory[0]
    state.review = state.age + 1 + state.age // REVIEWS
    state.weight = max(state.age, 1) ** FADE
    fit_demand(tally, 0.8 * state.weight)
    leader = highest = 0  # the leader has earned much, over many offers
    outcomes = most = 0.0
    for j in range(tally.size):
        outcomes += tally[j].offers / state.weight
        if tally[j].sales > 0:
            highest = j
            if tally[j].margin * tally[j].sales * tally[j].offers > most:
                leader, most = j, tally[j].margin * tally[j].sales * tally[j].offers
    state.suspicion = SUSPICION * (outcomes + 1) ** (1 / 3)
    maturity = max(outcomes / 1000, 1.0)
    state.alarm, state.worst_drought = ALARM * maturity**3, DROUGHT * maturity ** (1 / 3)
    state.probe[0], state.probe[1] = _probes(tally, leader)

    scout, refusals, climbing = _above(tally, highest, SCOUT_JUMP), 0.0, state.age > 0
    for j in range(scout + 1):
        refusals += tally[j].offers / state.weight * (j > highest)
        climbing &= tally[j].sales == tally[j].offers
    due = min(SCOUT_SHARE * (state.age - SCOUT_AFTER), SCOUT_REFUSALS * state.age ** (1 / 3))
    if scout > highest and (climbing or refusals < due):
        state.favourite = scout
    else:
        state.favourite = _most_promising(tally, leader, highest, outcomes, state.age, state.weight)


@kernel(allocates=False)
def _above(tally: Records, price: int, factor: float) -> int:
    """Return the highest price within `factor` of `price`, but at least the next on the menu."""
    top = min(price + 1, tally.size - 1)
    while top + 1 < tally.size and tally[top + 1].margin <= factor * tally[price].margin:
        top += 1
    return top


@kernel(allocates=False)
def _probes(tally: Records, leader: int) -> tuple[int, int]:
    """Return a much lower price that should sell, and a much higher one that should not."""
    low, high, margin = leader, leader, tally[leader].margin
    while low > 0 and (tally[low].margin * PROBE_JUMP > margin or tally[low].demand < 0.7):
        low -= 1
    while high + 1 < tally.size and (
        tally[high].margin < PROBE_JUMP * margin or tally[high].demand > 0.3
    ):
        high += 1
    return low, high


@kernel()
def _most_promising(
    tally: Records, leader: int, highest: int, outcomes: float, age: int, weight: float
) -> int:
    """Return the cheapest price whose optimistic revenue is close to the highest."""
    top, margin = _above(tally, highest, CAP), tally[leader].margin
    z2 = CONFIDENCE * math.log(outcomes + 2) * weight
    demand = tally[leader].demand
    near = (NEAR + NEAR_REACH * demand) * margin
    bound_demand(tally, top, near, z2 * (1 + NEAR_CONFIDENCE * demand), z2)
    # After a log, start from its fit, and test the gaps between its prices by and by.
    optimism = min(1.0, math.sqrt(age / min(max(outcomes, 1.0), PATIENCE)))
    proven = 0.0
    for j in range(highest):
        proven = max(proven, tally[j].margin * tally[j].demand)
    rising = tally[highest].margin * tally[highest].demand >= proven  # then higher is worth a try
    # Bands halve with every 16-fold of outcomes from 2^16 on, so that every price gets its turn.
    width = BAND / 2 ** max(0, int(math.log2(outcomes + 1) / 4) - 3)
    hopes, best, last_quarter = np.zeros(top + 1), 0.0, -4
    for j in range(top + 1):
        price = tally[j]
        quarter = int(4 * math.log(price.margin / tally[0].margin) / width)
        quarters = 1 if margin / CLOSE <= price.margin <= margin * CLOSE else 4
        if j in (leader, highest) or quarter // quarters > last_quarter // quarters:
            doubted = max(price.bound - price.demand, 0.0) * (price.demand > 0 or not rising)
            hopes[j] = price.margin * (price.bound - (1 - optimism) * doubted)
            best = max(best, hopes[j])
        last_quarter = quarter
    known = min(best, margin * tally[leader].sales / (tally[leader].offers + weight))
    for j in range(top):
        if hopes[j] >= best - (1 - BOLDNESS) * (best - known):
            return j
    return top
