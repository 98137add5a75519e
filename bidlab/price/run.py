"""From settings to a record: what the source holds, which flags it takes, and what is done."""

import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np

from bidlab.files.buyers import Buyers, read_buyers
from bidlab.price import replay
from bidlab.price.advice import advise
from bidlab.price.settings import ROUNDS, SOURCES, Settings
from bidlab.runs.inputs import once
from bidlab.runs.records import RunRecord
from bidlab.settings import FOR_TABLES, SettingError, UnusedError
from bidlab.slots import part_name
from multiscale import PostedPricer
from multiscale.pricing.algorithms import DEFAULT_POSTED, FULL_INFORMATION, POSTED, SINGLE_SCALE
from multiscale.pricing.menu import check_values
from multiscale.scenarios import Scenario

_CHECKED_ROWS = 100
_FOR_RECORDS = "visitors", "date", "date_order", "horizon"
_COLUMNS = "column", "group", "bidder", "sold", "by", *FOR_TABLES
_READER = *_COLUMNS, "visitors", "date", "date_order", "features", "cost", "stock"
_BASELINES = "bandit-msmw", "exp3", "msmw", "hedge"  # the paper's, and their single-scale forms
_FOR_DRIFT = "discounted-ucb", "discounted-thompson"


def expand(settings: Settings) -> list[Settings]:
    """Return the runs that a request stands for. Only a bounded menu suits single-scale pricers."""
    source, kind, asked = SOURCES.find(settings.file), replay.seller(settings), settings.algorithm
    is_scenario, counts = isinstance(source, Scenario), settings.features
    if is_scenario and asked == "baselines" and (counts or source.features):
        # The rival that tells what features are worth is the same pricer without them.
        asked, counts = None, tuple({*(counts or [str(source.features)]), "0"})
    if is_scenario and counts and len(counts) > 1:
        several = (replace(settings, algorithm=asked, features=(it,)) for it in sorted(counts))
        return [run for each in several for run in expand(each)]
    if asked not in (None, "all", "baselines"):
        return [settings]
    names = [inspect.signature(kind).parameters["algorithm"].default]
    if asked == "all" or (asked and (is_scenario or _buyers(settings, 0).sold is None)):
        others = POSTED if kind is PostedPricer else FULL_INFORMATION
        menu = settings.given("low", "high", "prices") or (source.menu if is_scenario else {})
        unfit = () if {"high", "prices"} & {*menu} else SINGLE_SCALE
        wanted = others if asked == "all" else _FOR_DRIFT if is_scenario else _BASELINES
        names += [each for each in wanted if each in others and each not in unfit]
    return [replace(settings, algorithm=name) for name in names]


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, by reading the file and playing its first rows."""
    if settings.prices:
        settings.refuse("a list of --prices", "low", "high", "ratio")
    if isinstance(source := SOURCES.find(settings.file), Scenario):
        _check_scenario(settings, source)
        run(replace(settings, rounds=_CHECKED_ROWS), seed)
        return
    data = _buyers(settings, seed)
    (_check_values if data.sold is None else _check_records)(settings, data)
    parts = [(None, data)] if data.products is None else list(data.by_product())
    terms = [_with_terms(settings, part, label) for label, part in parts]
    _play(parts[0][1].rows(slice(_CHECKED_ROWS)), terms[0], seed)


def run(settings: Settings, seed: int, data: Buyers | None = None) -> RunRecord:
    """Play one run, on the settings' buyers unless others are given."""
    record = {
        "algorithm": part_name(settings.algorithm),
        "feedback": "sales" if replay.seller(settings) is PostedPricer else "values",
        "seed": seed,
    }
    if isinstance(source := SOURCES.find(settings.file), Scenario):
        return record | replay.scenario(source, settings, seed)
    data = data or _buyers(settings, seed)
    record["read"] = data.description
    if data.products is None:
        return record | _play(data, _with_terms(settings, data), seed)
    parts = [
        {"part": label} | _play(part, _with_terms(settings, part, label), seed)
        for label, part in data.by_product()
    ]
    return record | {"by": settings.by, "parts": parts}


def _play(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    if data.sold is not None:
        return advise(data, settings)
    mode = replay.values if data.groups is None else replay.auction
    return {"stock": settings.stock} | mode(data, settings, seed)


def _buyers(settings: Settings, seed: int) -> Buyers:
    """Return the buyers in a file or an array, or those that a stream draws."""
    source, name = SOURCES.find(settings.file), part_name(settings.file)
    if isinstance(source, Path):
        settings.refuse(name, "rounds")
        return once(read_buyers, source, **settings.given(*_READER))
    _check_no_file(settings, name, "features")
    if callable(draw := getattr(source, "draw", source)):
        apart = np.random.SeedSequence(seed, spawn_key=[*b"buyers"])  # from the pricer's numbers
        source = draw(settings.rounds or ROUNDS, np.random.default_rng(apart))
    values = check_values(source)[: settings.rounds]
    return Buyers(f"{values.size:,} values from {name}", values)


def _with_terms(settings: Settings, data: Buyers, label: str | None = None) -> Settings:
    """Put in the cost and the stock that columns hold: those of the last date."""
    for key, column in data.terms.items():
        latest = column if data.dates is None else column[data.dates == data.dates.max()]
        whose = "" if label is None else f" of {label!r}"
        if np.ptp(latest):
            raise SettingError(key, f"the latest rows{whose} disagree on it; pass a number")
        number = Settings.check(key, latest.item(0))
        settings = replace(settings, **{key: number})
    return settings


def _check_scenario(settings: Settings, market: Scenario) -> None:
    _check_no_file(settings, "a scenario", "experts", "delta")
    if settings.feedback == "values":
        raise UnusedError("feedback", "a scenario")
    count = (settings.features or "0")[0]
    if not count.isdecimal() or 0 < int(count) < market.features:
        least = market.features or 1
        raise SettingError("features", f"this scenario takes a number: 0, or {least} or more")


def _check_records(settings: Settings, data: Buyers) -> None:
    settings.refuse("a file of sales", "delta", "experts")
    if settings.feedback == "values":
        raise UnusedError("feedback", "a file of sales")
    if not (settings.low and settings.high):
        settings.refuse("an open range", "ratio")
    if data.dates is None:
        settings.refuse("a file without dates", "date_order")
    if settings.stock is None:
        settings.refuse("a run without a stock", "horizon")
    if settings.algorithm != DEFAULT_POSTED:
        raise SettingError("algorithm", "a file of sales holds no values to replay")


def _check_values(settings: Settings, data: Buyers) -> None:
    settings.refuse("a file of buyers' values", *_FOR_RECORDS)
    if data.groups is None:
        settings.refuse("a run without --group", "experts")
    if replay.seller(settings) is not PostedPricer:
        settings.refuse("a pricer that sees values", "features", "stock")
    if settings.stock is not None:
        settings.refuse("a run with a stock", "delta")
    name, bounded = settings.algorithm, settings.high or settings.prices
    if isinstance(name, str) and name in SINGLE_SCALE and not bounded:
        raise SettingError("high", f"{name} needs it, as it works on the highest price's scale")


def _check_no_file(settings: Settings, who: str, *unused: str) -> None:
    settings.refuse(who, *_COLUMNS, *_FOR_RECORDS, *unused)
    for key, value in settings.given("cost", "stock").items():
        if isinstance(value, str):
            raise SettingError(key, f"should be a number where there is no file, got {value!r:.60}")
