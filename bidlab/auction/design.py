"""From settings to a mechanism: the library's own, with the fields that the settings name."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from _bidlab.extras import import_extra
from auctions import (
    BOCA,
    CCA,
    MLHCA,
    ExactTraining,
    Increment,
    Instance,
    MainEconomy,
    Mechanism,
    MixedTraining,
    RandomSearch,
    presets,
    sats,
)
from bidlab.auction.settings import Settings
from bidlab.catalogue import ACTIVITY_RULES, MECHANISMS
from bidlab.settings import SettingError, UnusedError
from bidlab.slots import part_name
from bridges import default_clock

PRICE_SLOTS = "price_rule", "ml_price_rule"
_SPECS = Settings.specs()
# Every mechanism has a place for these, but they mean nothing without demand queries.
_NEED_CLOCK = "supplementary", "activity_rules", "training_optimiser"
_BY_NAME = "payments", "clock_learner", "clock_pricer"  # the libraries look these up themselves


def build_mechanism(settings: Settings, instance: Instance) -> Mechanism:
    """Return the mechanism. A setting that finds no field in it is refused."""
    mechanism = _named(settings, instance)
    given = _in_full(settings, mechanism, instance)
    changes = {path: _part(key, given[key]) for key in given for path in _SPECS[key].to.split()}
    for slot in ("learner", "value_learner") if "training_optimiser" in given else ():
        if type(learner := changes.get(slot, getattr(mechanism, slot, None))) is MixedTraining:
            changes[slot] = ExactTraining(**vars(learner))
    found: set[str] = set()
    mechanism = _changed(mechanism, changes, found)

    for key in given:
        paths, owner = _SPECS[key].to.split(), part_name(settings.mechanism)
        slot, dot, _ = paths[0].partition(".")
        if key in _NEED_CLOCK and isinstance(mechanism, RandomSearch):
            raise UnusedError(key, owner)
        if key == "ascending" and hasattr(mechanism, slot):
            _check_ascending(mechanism)
        elif found.isdisjoint(paths):
            inside = dot and hasattr(mechanism, slot)
            raise UnusedError(key, label(mechanism, slot) if inside else owner)
    if isinstance(mechanism, BOCA):
        import_extra("torch", "torch")  # a sweep is refused at once, and not run by run
    return mechanism


def label(mechanism: Mechanism, slot: str) -> Any:
    """Return the name of the part in one of a mechanism's slots, or None without one."""
    part, names = getattr(mechanism, slot, None), _SPECS[slot].slot
    return None if part is None or names is None else names.label(part)


def _named(settings: Settings, instance: Instance) -> Mechanism:
    name, kind = settings.mechanism, MECHANISMS.find(settings.mechanism)
    if settings.preset is not None:
        if not isinstance(instance, sats.SatsInstance):
            raise SettingError("preset", "the paper has settings for the SATS domains only")
        return presets.paper(part_name(name), instance)
    if isinstance(kind, type) and issubclass(kind, CCA | MLHCA):
        return kind(default_clock(kind, instance))
    if isinstance(name, str | type):
        kind = kind()
    elif callable(kind):
        kind = kind(instance)
    if not isinstance(kind, Mechanism):
        raise SettingError("mechanism", f"should be a name or a Mechanism, got {kind!r:.60}")
    return kind


def _in_full(settings: Settings, mechanism: Mechanism, instance: Instance) -> dict[str, Any]:
    """Return the settings for the mechanism, with those that follow from them."""
    given = {key: value for key, value in settings.given().items() if _SPECS[key].to}
    if given.get("training_optimiser") == "search":  # which training has built in
        del given["training_optimiser"]
    if settings.ascending and hasattr(mechanism, "ml_price_rule"):
        given.setdefault("ml_price_rule", "multiscale")
    if (rule := getattr(mechanism, "price_rule", None)) is None:
        return given
    started = settings.start_price or getattr(instance, "start_prices", None) is not None
    if started and isinstance(settings.mechanism, str):
        given.setdefault("price_rule", "increment")
    if given.get("price_rule") == "increment":  # the one name whose class needs an argument
        if not isinstance(rule, Increment):
            rule = default_clock(type(mechanism), instance)
        if not isinstance(rule, Increment):
            if settings.start_price is None:
                raise SettingError("start_price", "increment needs it, as this market has none")
            rule = Increment(settings.start_price)
        given["price_rule"] = rule
    return given


def _part(key: str, value: Any) -> Any:
    if key == "marginal_economies":
        return MainEconomy()
    if key == "activity_rules":
        rules = value.split("+") if isinstance(value, str) else value
        return tuple(map(ACTIVITY_RULES.make, rules))
    names = _SPECS[key].slot
    return value if names is None or key in _BY_NAME else names.make(value)


def _changed(part: Any, changes: dict[str, Any], found: set[str], above: str = "") -> Any:
    """Return a part with changes to its fields and theirs, by dotted path. Note those `found`."""
    new = {}
    for name in (each.name for each in fields(part)) if is_dataclass(part) else ():
        if (path := above + name) in changes:
            new[name] = changes[path]
            found.add(path)
        if any(each.startswith(f"{path}.") for each in changes):
            new[name] = _changed(new.get(name, getattr(part, name)), changes, found, f"{path}.")
    return replace(part, **new) if new else part


def _check_ascending(mechanism: Mechanism) -> None:
    for slot in PRICE_SLOTS:
        rule = getattr(mechanism, slot, None)
        if not (rule is None or isinstance(rule, Increment) or getattr(rule, "ascending", False)):
            raise SettingError("ascending", f"{label(mechanism, slot)} lowers prices")
