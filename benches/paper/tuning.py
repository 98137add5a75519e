"""The hyper-parameter search behind the published recipes, on Optuna."""

from dataclasses import replace
from typing import Literal

import numpy as np
import optuna

from auctions import Recipe, presets
from benches.paper.learning import (
    FIRST_TEST_SEED,
    METRICS,
    TYPES,
    Subject,
    r_squared,
    score_rows,
)
from benches.paper.output import table
from benches.paper.runs import Domain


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


def tuning(
    *,
    domain: Domain = "mrvm",
    bidder_type: str | None = None,
    trials: int = 20,
    seeds: int = 10,
    demands: int = 40,
    values: int = 30,
    bundles: int = 50_000,
    target: Literal["random", "demanded"] = "random",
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
    validation, test = (
        [Subject(domain, kind, first + n, bundles) for n in range(seeds)]
        for first in (1, FIRST_TEST_SEED)
    )
    published = presets.paper_recipe(domain, kind, values=True)

    def fit(recipe: Recipe) -> float:
        networks = (each.train(recipe, demands, values) for each in validation)
        sets = (each.tests[target] for each in validation)
        return np.mean(
            [r_squared(n.values(x), y) for n, (x, y) in zip(networks, sets, strict=True)]
        )

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(lambda trial: fit(replace(published, **suggest(trial))), n_trials=trials)

    rows = []
    for name, recipe in (
        ("found", replace(published, **study.best_params)),
        ("published", published),
    ):
        scores = [each.scores(each.train(recipe, demands, values)) for each in test]
        settings = ", ".join(f"{key} {getattr(recipe, key):.4g}" for key in study.best_params)
        print(f"{name}: {settings}; validation R² {fit(recipe):.2f}")
        rows += ([name, *row] for row in score_rows(scores))
    title = f"{domain.upper()}, {kind} bidder, {trials} trials"
    table(title, ["recipe", "test bundles", *METRICS], rows)
