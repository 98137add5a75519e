"""Measure a learner's regret against each action, beside the bound that it promises."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from multiscale.adversaries import Adaptive, Adversary, Oblivious, from_matrix
from multiscale.checks import Floats, Indices, check_arm, check_rewards, count, floats
from multiscale.learners.base import Learner, stretches


@dataclass(frozen=True)
class Regret:
    """A run, at some checkpoints.

    Attributes
    ----------
    rounds, earned : (checkpoints,) ndarray
        Rounds played, and the learner's total: expected under full information, realised for a
        bandit.
    regret, bound : (checkpoints, actions) ndarray
        Each action's total less the learner's, and the learner's bound on that, if it has one.

    Examples
    --------
    >>> from multiscale import AnytimeProd, adversaries
    >>> run = measure_regret(AnytimeProd([1, 9]), adversaries.from_matrix([[1, 0]] * 50, [1, 9]))
    >>> bool((run.regret <= run.bound).all())
    True
    """

    ranges: Floats
    rounds: Indices
    earned: Floats
    regret: Floats
    bound: Floats | None


def measure_regret(learner: Any, adversary: Adversary | ArrayLike, checkpoints: int = 50) -> Regret:
    """Play a fresh learner against an adversary, or a (rounds, actions) matrix of rewards.

    Parameters
    ----------
    learner
        One of this package, or any object with the same verbs: `probabilities` and
        `update(rewards)`; or, for a bandit, `choose()` and `update(choice, reward)`, where a
        choice is an action's index or has it as `arm`. It counts as a bandit if it has no
        `probabilities`, or its `update` needs two arguments. `regret_bound` is optional.

    Examples
    --------
    >>> class Stubborn:
    ...     probabilities = [1, 0]
    ...     def update(self, rewards): ...
    >>> measure_regret(Stubborn(), [[1, 10]] * 3).regret[-1]
    array([ 0., 27.])
    """
    if not isinstance(adversary, Oblivious | Adaptive):
        adversary = from_matrix(adversary)
    if isinstance(learner, Learner) and learner.rounds:
        raise ValueError(
            f"the learner has played {learner.rounds} rounds already; pass a fresh one"
        )
    k, marks = adversary.ranges.size, min(count(checkpoints, "checkpoints"), adversary.rounds)
    stops = np.arange(1, marks + 1) * adversary.rounds // marks
    totals, squares, earned, start = np.zeros(k), np.zeros(k), 0.0, 0
    path, regrets, bounds = [], [], []
    for stop in stops.tolist():
        for span in stretches(stop - start, k):
            rewards, gained = _play(
                learner, adversary, slice(start + span.start, start + span.stop)
            )
            totals += rewards.sum(axis=0)
            squares += np.einsum("ti,ti->i", rewards, rewards)
            earned += gained
        start = stop
        path.append(earned)
        regrets.append(totals - earned)
        bounds.append(
            learner.regret_bound(totals, squares) if hasattr(learner, "regret_bound") else None
        )
    bound = None if bounds[0] is None else np.array(bounds)
    return Regret(adversary.ranges, stops, np.array(path), np.array(regrets), bound)


def is_bandit(learner: Any) -> bool:
    """Tell from its verbs whether a learner hears the reward of its choice alone."""
    try:
        inspect.signature(learner.update).bind("rewards")
    except TypeError:
        return True
    return inspect.getattr_static(learner, "probabilities", None) is None and hasattr(
        learner, "choose"
    )


def _play(learner: Any, adversary: Adversary, span: slice) -> tuple[Floats, float]:
    """Play a slice of rounds; return their rewards, and what the learner earned."""
    if isinstance(adversary, Oblivious):
        rewards = adversary.rows(span)
        if hasattr(learner, "run"):
            return rewards, float(np.sum(learner.run(rewards)))
    else:
        rewards = np.empty((span.stop - span.start, adversary.ranges.size))
    bandit, earned = is_bandit(learner), 0.0
    for t, row in enumerate(rewards, span.start):
        if isinstance(adversary, Adaptive) or not bandit:
            p = floats(learner.probabilities, "the learner's probabilities")
            if p.shape != row.shape or not (abs(p.sum() - 1) < 1e-6 and p.min() >= 0):
                raise ValueError(
                    f"in round {t}, the learner's probabilities are not a distribution"
                )
        if isinstance(adversary, Adaptive):
            response = floats(adversary.respond(t, p), "rewards")[None]
            row[:] = check_rewards(response, adversary.ranges, adversary.signed)[0]
        if bandit:
            choice = learner.choose()
            reward = row.item(check_arm(getattr(choice, "arm", choice), row.size))
            learner.update(choice, reward)
        else:
            reward = float(p @ row)
            learner.update(row.copy())
        earned += reward
    return rewards, earned
