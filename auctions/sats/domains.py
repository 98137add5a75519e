"""From a domain's name and a seed to an instance."""

from collections.abc import Mapping, Sequence
from functools import partial

from auctions.sats import gsvm, lsvm, mrvm, srvm
from auctions.sats.java import JavaRandom
from auctions.sats.model import Model
from auctions.values.instance import Bidder, Instance, Optimum, Reserves
from auctions.vocabulary.arrays import Prices, is_whole
from auctions.vocabulary.market import Market

MODELS = {"gsvm": gsvm.MODEL, "lsvm": lsvm.MODEL, "srvm": srvm.MODEL, "mrvm": mrvm.MODEL}
_LEGACY_MODELS = {"gsvm": gsvm.LEGACY_MODEL, "lsvm": lsvm.LEGACY_MODEL}
DOMAINS = tuple(MODELS)
MAX_BIDDERS = 1_000


class SatsInstance(Instance):
    """An `Instance` that also knows its `domain`, its `seed` and its bidders' `types`."""

    def __init__(self, domain: str, seed: int, model: Model, counts: Mapping[str, int]) -> None:
        self.domain, self.seed, self.types = domain, seed, list_types(counts)
        names = [f"{kind}-{number + 1}" for kind in counts for number in range(counts[kind])]
        typed = zip(names, self.types, strict=True)
        market = Market(
            list(model.items.values()),
            names,
            items=model.items,
            groups=model.groups,
            limits={name: model.limits[kind] for name, kind in typed if kind in model.limits},
        )
        bidders = model.draw(JavaRandom(seed), self.types)
        super().__init__(market, bidders, allocate=partial(_allocate, model, bidders))

    def __repr__(self) -> str:
        return f"<{self.domain.upper()} instance of seed {self.seed}, {len(self.types)} bidders>"


def load(
    domain: str,
    seed: int,
    *,
    legacy: bool = False,
    bidders: Mapping[str, int] | None = None,
    reserves: Reserves | None = None,
) -> SatsInstance:
    """Return the instance that SATS 0.8.1, called through pysats, draws from `seed`.

    Parameters
    ----------
    domain
        One of `DOMAINS`, in any letter case.
    seed
        A signed 64-bit integer. 0 is a seed like any other, whereas pysats reads it as no seed.
    legacy
        Use the older GSVM or LSVM, in which items of no interest add to synergies and
        allocations have no limits.
    bidders
        Numbers of bidders by type. Other types keep their default numbers.
    reserves
        The least price of a unit: one for all items, one each, or {item: price}.

    Examples
    --------
    >>> round(load("lsvm", seed=2).optimum().welfare, 4)
    450.3156
    >>> load("mrvm", seed=1, bidders={"local": 0, "regional": 1, "national": 2}).market.bidders
    ('regional-1', 'national-1', 'national-2')
    """
    domain = check_domain(domain)
    if not is_whole(seed) or not -(2**63) <= int(seed) < 2**63:
        raise ValueError(f"the seed must be a whole number that fits 64 bits, got {seed!r:.60}")
    if legacy and domain not in _LEGACY_MODELS:
        raise ValueError(f"{domain} has no legacy variant; only {_either(_LEGACY_MODELS)} has one")
    model = (_LEGACY_MODELS if legacy else MODELS)[domain]
    instance = SatsInstance(domain, int(seed), model, _check_counts(domain, bidders))
    return instance if reserves is None else instance.with_reserves(reserves)


def check_domain(domain: str) -> str:
    """Return a domain's name in lower case."""
    if not isinstance(domain, str) or domain.lower() not in MODELS:
        raise ValueError(f"unknown domain {domain!r:.60}; choose {_either(MODELS)}")
    return domain.lower()


def list_types(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Return the type of each bidder."""
    return tuple(kind for kind, count in counts.items() for _ in range(count))


def _allocate(
    model: Model, bidders: Sequence[Bidder], members: Sequence[int], reserves: Prices
) -> Optimum:
    return model.solve([bidders[member] for member in members], reserves)


def _check_counts(domain: str, bidders: Mapping[str, int] | None) -> dict[str, int]:
    counts = dict(MODELS[domain].bidders)
    if not isinstance(bidders, Mapping | None):
        raise ValueError(f"bidders must map types to numbers, like {counts}, got {bidders!r:.60}")
    for kind, count in (bidders or {}).items():
        if kind not in counts:
            raise ValueError(f"{domain} has no bidder type {kind!r:.60}; choose {_either(counts)}")
        if not is_whole(count) or count < 0:
            raise ValueError(
                f"the number of {kind} bidders must be whole and at least 0, got {count!r:.60}"
            )
        counts[kind] = int(count)
    if not 1 <= (total := sum(counts.values())) <= MAX_BIDDERS:
        raise ValueError(f"a SATS instance needs 1 to {MAX_BIDDERS:,} bidders, got {total:,}")
    return counts


def _either(names: Mapping[str, object]) -> str:
    *first, last = names
    return f"{', '.join(first)} or {last}"
