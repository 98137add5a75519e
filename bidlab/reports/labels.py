"""Short names that tell settings apart: by the user's word, or by what differs between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bidlab.reports.measures import VIEWS
from bidlab.runs.runs import Identity

_Facts = dict[str, Any]


class Label(NamedTuple):
    """What a run faced, such as a domain, and the setting with which it did."""

    problem: str
    setting: str


def label_all(names: Mapping[Identity, str | None]) -> dict[str, Label]:
    """Label identities of one experiment, by their keys. Only the same runs share a label.

    Examples
    --------
    >>> def cca(rounds):
    ...     settings = {"domain": "gsvm", "mechanism": "cca", "clock_rounds": rounds}
    ...     return Identity("auction", "1.0", settings, {})
    >>> labels = label_all({cca(None): None, cca(20): None, cca(5): "brief"})
    >>> [each.setting for each in labels.values()]
    ['CCA', 'CCA, clock rounds 20', 'brief']
    """
    view, facts = VIEWS[next(iter(names)).experiment], _facts(list(names))
    problems = _tell_apart(
        {one: _pick(facts[one], view.problem, True) for one in names}, view.problem[0]
    )
    methods = {one: _pick(facts[one], view.problem + view.details, False) for one in names}
    by_name: dict[str | None, dict[Identity, _Facts]] = defaultdict(dict)
    given = {repr((problems[one], methods[one])): name for one, name in names.items() if name}
    for one in names:  # the same runs in more detail need not be named again
        by_name[given.get(repr((problems[one], methods[one])))][one] = methods[one]
    settings = _tell_apart(by_name.pop(None, {}), view.method)
    for name, namesakes in by_name.items():
        crowded = len({problems[one] for one in namesakes}) < len(
            {repr((problems[one], methods[one])) for one in namesakes}
        )
        for one, rest in _tell_apart(namesakes, lead=None).items():
            settings[one] = f"{name}, {rest}" if rest and crowded else f"{name}"

    labels, owners = {}, dict[Label, _Facts]()
    for one in names:
        label = Label(problems[one], settings[one])
        if owners.setdefault(label, methods[one]) != methods[one]:  # a name that mimics a label
            label = Label(label.problem, f"{label.setting} #{one.key[-6:]}")
        labels[one.key] = label
    return labels


def _facts(identities: Sequence[Identity]) -> dict[Identity, _Facts]:
    """Return settings and version. Files or parts that share a name get a part of their digest."""
    digests = defaultdict(set)
    for one in identities:
        for key, digest in one.fingerprints.items():
            digests[key, str(one.settings[key])].add(digest)
    facts = {one: one.settings | {"bidlab": one.bidlab} for one in identities}
    for one, each in facts.items():
        for key, digest in one.fingerprints.items():
            if len(digests[key, str(each[key])]) > 1:
                each[key] = f"{each[key]} #{digest[:6]}"
        for key in {"domain", "mechanism"} & each.keys() - one.fingerprints.keys():
            each[key] = each[key].upper()  # acronyms, unless they are the user's
    return facts


def _pick(facts: _Facts, keys: Sequence[str], among: bool) -> _Facts:
    return {key: value for key, value in facts.items() if (key in keys) == among}


def _tell_apart(group: Mapping[Identity, _Facts], lead: str | None) -> dict[Identity, str]:
    """Name each by its `lead` setting, and by those in which the group differs."""
    keys = dict.fromkeys(key for facts in group.values() for key in facts if key != lead)
    differing = [key for key in keys if len({repr(each.get(key)) for each in group.values()}) > 1]
    labels = {}
    for one, facts in group.items():
        words = [] if facts.get(lead or "") is None else [_show(facts[lead or ""])]
        words += [_spell(key, facts[key]) for key in differing if facts.get(key) is not None]
        labels[one] = ", ".join(words) or ("default" if lead else "")
    return labels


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
