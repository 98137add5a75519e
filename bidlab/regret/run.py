"""One learner against one adversary, or against a user's matrix of rewards."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bidlab.catalogue import ADVERSARIES, LEARNERS
from bidlab.files.rewards import read_rewards
from bidlab.regret.settings import COMPARED, HIGH, ROUNDS, Settings
from bidlab.runs.inputs import once
from bidlab.runs.records import RunRecord
from bidlab.settings import FOR_TABLES
from bidlab.slots import call_with, is_stream, part_name
from multiscale import Menu, adversaries, measure_regret
from multiscale.adversaries import Adversary
from multiscale.pricing.algorithms import Problem, build

SHOWN_ACTIONS = 200  # a record lists at most this many, spread evenly
_FOR_FILES = "columns", *FOR_TABLES
_SHAPE = {"actions", "high", "ranges"}


def expand(settings: Settings) -> list[Settings]:
    """Return the runs that a request stands for."""
    return [settings] if settings.learner else [replace(settings, learner=it) for it in COMPARED]


def check(settings: Settings, seed: int) -> tuple[Any, Adversary, str]:
    """Return the learner, the adversary and its description, or refuse the settings."""
    theirs, ours = np.random.SeedSequence(seed).spawn(2)
    adversary, description = _adversary(settings, np.random.default_rng(theirs))
    if not adversary.signed:
        settings.refuse(f"{part_name(settings.adversary)}, which deals no losses,", "signed")
    horizon = adversary.rounds if settings.epsilon is None else None
    problem = Problem(adversary.ranges, ours, horizon, settings.epsilon, signed=adversary.signed)
    return build(settings.learner, LEARNERS.parts, problem), adversary, description


def run(settings: Settings, seed: int) -> RunRecord:
    """Play one run. Under one seed, all learners meet the same random rewards."""
    learner, adversary, description = check(settings, seed)
    study = measure_regret(learner, adversary)
    k, regret, earned = adversary.ranges.size, study.regret[-1], study.earned[-1]
    shown = np.linspace(0, k - 1, min(k, SHOWN_ACTIONS)).round().astype(int)
    bound = None if study.bound is None else study.bound[-1]
    shares = None if bound is None else regret / np.where(bound > 0, bound, np.inf)
    return {
        "learner": part_name(settings.learner),
        "adversary": description,
        "seed": seed,
        "rounds": adversary.rounds,
        "actions": k,
        "earned": earned,
        "best_action": regret.argmax(),
        "best_total": regret.max() + earned,
        "best_regret": regret.max(),
        "smallest_regret": regret[adversary.ranges.argmin()],
        "regret_over_bound": None if shares is None else shares.max(),
        "ranges": adversary.ranges[shown],
        "regret": regret[shown],
        "bound": None if bound is None else bound[shown],
        "path": {"round": study.rounds, "regret": study.regret.max(axis=1)},
    }


def _adversary(settings: Settings, rng: np.random.Generator) -> tuple[Adversary, str]:
    """Return the adversary that a name, function, array or file gives, and what it is."""
    source, name = ADVERSARIES.find(settings.adversary), part_name(settings.adversary)
    rounds, high, ranges = settings.rounds or ROUNDS, settings.high or HIGH, settings.ranges
    if ranges:
        settings.refuse("a list of --ranges", "actions", "high")
    if isinstance(source, Path):
        settings.refuse(name, "actions", "high")
        rewards, read = once(read_rewards, source, **settings.given(*_FOR_FILES, "ranges"))
        return adversaries.from_matrix(rewards[: settings.rounds], ranges), read
    settings.refuse(name, *_FOR_FILES)

    used = set[str]()  # the settings that have shaped the actions
    if is_stream(draw := getattr(source, "draw", source)):
        source = draw(rounds, rng)
    elif callable(source):
        taken = inspect.signature(source).parameters
        used = {*_SHAPE} if "ranges" in taken else {*taken}
        scales = np.array(ranges or np.geomspace(1, high, settings.actions))
        offered = {"ranges": scales, "rounds": rounds, "rng": rng, "signed": settings.signed}
        source = call_with(source, needed={"high": high}, **offered, **settings.given("high"))
    if isinstance(source, Adversary):
        settings.refuse(name, *_SHAPE - used)
        return source, name
    if (dealt := np.atleast_1d(source)[: settings.rounds]).ndim > 1:
        settings.refuse(name, *{"actions", "high"} - used)
        return adversaries.from_matrix(dealt, ranges), name
    settings.refuse(name, "actions")
    menu = Menu(prices=ranges) if ranges else Menu(1, high)
    return adversaries.from_values(dealt, menu), f"prices against {name} values"
