"""The hyper-parameter search behind the published recipes, on Optuna."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import optuna

from auctions import Recipe, presets
from benches.output import interval, table
from benches.paper.runs import Domain
from benches.paper.subjects import METRICS, TYPES, Subject, cohorts, mean_scores, r_squared

Target = Literal["random", "demanded"]
_TUNED = "depth", "neurons", "skip", "rate", "l2", "epochs", "refresh", "value_batch"


def suggest(trial: optuna.Trial) -> dict:
    """Draw a recipe's settings from the ranges of Table 7."""
    return {
        "depth": trial.suggest_int("depth", 1, 3),
        "neurons": trial.suggest_categorical("neurons", [8, 10, 20, 30]),
        "skip": trial.suggest_categorical("skip", [True, False]),
        "rate": trial.suggest_float("rate", 1e-4, 1e-2, log=True),
        "l2": trial.suggest_float("l2", 1e-8, 1e-2, log=True),
        "epochs": trial.suggest_categorical("epochs", [30, 50, 70, 100, 300, 500, 1000]),
        "refresh": trial.suggest_categorical("refresh", [1, 2, 5, 10]),
        "value_batch": trial.suggest_categorical("value_batch", [1, 5, 10]),
    }


def fit(
    subjects: list[Subject], demands: int, values: int, target: Target, recipe: Recipe
) -> float:
    """Return a recipe's mean R² on one test set, after so many queries of each kind."""
    pairs = ((each.train(recipe, demands, values), each.tests[target]) for each in subjects)
    return np.mean([r_squared(network.values(x), y) for network, (x, y) in pairs])


def search(merit: Callable[[Recipe], float], start: Recipe, trials: int) -> Recipe:
    """Return the best of `trials` recipes, which keep the loss and clipping of `start`."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(lambda trial: merit(replace(start, **suggest(trial))), n_trials=trials)
    return replace(start, **study.best_params)


def tuning(
    *,
    domain: Domain = "mrvm",
    bidder_type: str | None = None,
    trials: int = 20,
    seeds: int = 10,
    demands: int = 40,
    values: int = 30,
    bundles: int = 50_000,
    target: Target = "random",
) -> None:
    """Table 7: search for the recipe of highest R², and test it on other bidders.

    Parameters
    ----------
    bidder_type
        By default the one that `learning` uses.
    seeds
        Bidders to validate on, and as many to test on.
    demands
        Clock rounds to train on, at most 60.
    values
        Values of random bundles to train on.
    target
        The bundles on which R² is maximised.
    """
    kind = bidder_type or TYPES[domain]
    validation, test = cohorts(domain, kind, seeds, bundles)
    published = presets.paper_recipe(domain, kind, values=True)
    merit = partial(fit, validation, demands, values, target)

    rows = []
    for name, recipe in {"found": search(merit, published, trials), "published": published}.items():
        settings = ", ".join(f"{key} {getattr(recipe, key):.4g}" for key in _TUNED)
        print(f"{name}: {settings}; validation R² {merit(recipe):.2f}")
        scores = mean_scores(test, [each.train(recipe, demands, values) for each in test])
        rows += ([name, bundles, *map(interval, means)] for bundles, means in scores.items())
    title = f"{domain.upper()}, {kind} bidder, {trials} trials"
    table(title, ["recipe", "test bundles", *METRICS], rows)
