"""Short names that tell settings apart: by the user's word, or by what differs between them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from bidlab.reports.view import View
from bidlab.runs.records import Identity

Facts = dict[str, Any]  # all that sets a run apart, as it is shown


class Label(NamedTuple):
    """What a run faced, such as a domain, and the setting with which it did."""

    problem: str
    setting: str


def label_all(names: Mapping[Identity, str | None], view: View) -> dict[str, tuple[Label, Facts]]:
    """Label identities, by their keys. Only those that differ in mere details share a label."""
    facts, faced = _facts(names, view), view.keys("problem")
    problems = tell_apart({one: _pick(facts[one], faced) for one in names}, lead=faced[0])
    given = {repr(facts[one]): name for one, name in names.items() if name}
    by_name: dict[str | None, dict[Identity, Facts]] = defaultdict(dict)
    for one, each in facts.items():
        by_name[given.get(repr(each))][one] = _pick(each, each.keys() - faced)

    labels, owners = {}, dict[Label, Facts]()
    for name, group in by_name.items():
        crowded = len({problems[one] for one in group}) < len({repr(facts[one]) for one in group})
        for one, rest in tell_apart(group, lead=None if name else view.method).items():
            label = Label(
                problems[one], ", ".join(filter(None, [name, rest * (crowded or not name)]))
            )
            if owners.setdefault(label, facts[one]) != facts[one]:  # a name that mimics a label
                label = Label(label.problem, f"{label.setting} #{one.key[-6:]}")
            labels[one.key] = label, facts[one]
    return labels


def tell_apart(group: Mapping[Any, Facts], lead: str | None) -> dict[Any, str]:
    """Name each by its `lead` setting, and by those in which the group differs."""
    keys = dict.fromkeys(key for facts in group.values() for key in facts if key != lead)
    differing = [key for key in keys if len({repr(each.get(key)) for each in group.values()}) > 1]
    labels = {}
    for one, facts in group.items():
        words = [_show(facts.get(lead) or "default")] if lead else []
        words += [_spell(key, facts[key]) for key in differing if facts.get(key) is not None]
        labels[one] = ", ".join(words)
    return labels


def _facts(identities: Collection[Identity], view: View) -> dict[Identity, Facts]:
    """Return settings and version. Files or code that share a name get a part of their digest."""
    details, digests = view.keys("detail"), defaultdict(set)
    flags = [key for key in view.keys("method") if getattr(view.settings, key, None) is False]
    facts = {one: _pick(one.settings, one.settings.keys() - details) for one in identities}
    for one, each in facts.items():
        each["bidlab"] = one.bidlab
        each |= {key: False for key in flags if each.get(key) is None}  # as older runs have them
        for key in each:
            if key in view.capitals and key not in one.fingerprints:
                each[key] = str(each[key]).upper()
            digests[key, str(each[key])].add(one.fingerprints.get(key))
    for one, each in facts.items():
        for key in each:
            if key in one.fingerprints and len(digests[key, str(each[key])]) > 1:
                each[key] = f"{each[key]} #{one.fingerprints[key][:6]}"
    return facts


def _pick(facts: Facts, keys: Collection[str]) -> Facts:
    return {key: value for key, value in facts.items() if key in keys}


def _spell(key: str, value: Any) -> str:
    key = key.replace("_", " ")
    if isinstance(value, bool):
        return key if value else f"no {key}"
    return f"{key} {_show(value)}"


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_show(each)}" for key, each in value.items())
    if isinstance(value, list):
        return " ".join(map(_show, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
