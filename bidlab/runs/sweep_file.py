"""A sweep written down in a TOML file."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from _bidlab.storage import PathLike
from bidlab.files.documents import Document
from bidlab.files.text import read_text
from bidlab.refusals import first_refusal
from bidlab.runs.plan import Plan, Variant, make_plan
from bidlab.runs.runs import Experiment
from bidlab.runs.seeds import Seeds, list_seeds


class _SweepFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    experiment: Experiment
    seeds: Any = 1
    settings: dict[str, Any] = {}
    compare: list[dict[str, Any]] = []


def read_plan(path: PathLike, seeds: Seeds | None = None) -> Plan:
    """Return the plan in a sweep file. `seeds` replace the file's.

    Examples
    --------
    >>> from pathlib import Path
    >>> path = Path("sweep.toml")
    >>> _ = path.write_text('''
    ... version = 1
    ... experiment = "auction"
    ... seeds = "1-5"
    ... settings.domain = ["gsvm", "srvm"]
    ... compare = [{ mechanism = "cca" }, { value-rounds = [20, 60] }]''')
    >>> len(read_plan(path))
    30
    """
    document = Document(path, read_text(path), toml=True)
    file = document.validate(_SweepFile)
    if seeds is None:
        try:
            seeds = list_seeds(file.seeds)
        except ValueError as error:
            raise document.error(["seeds"], str(error)) from None
    seeds, variants = list_seeds(seeds), dict[str, Variant]()
    for number, entry in enumerate(file.compare or [{}]):
        written = {_setting(key): ("settings", key) for key in file.settings}
        places = written | {_setting(key): ("compare", number, key) for key in entry}
        grid = {_setting(key): value for key, value in [*file.settings.items(), *entry.items()]}
        whole = ("compare", number) if file.compare else ("settings",)
        try:
            plan = make_plan(file.experiment, [grid], seeds, Path(path).parent)
        except ValidationError as error:
            keys, problem = first_refusal(error)
            place = places.get(str(keys[0]), (*whole, keys[0])) if keys else whole
            raise document.error(place, problem) from None
        except (ValueError, OSError) as error:
            raise document.error(whole, str(error)) from None
        variants |= {variant.identity.key: variant for variant in plan.variants}
    return Plan(list(variants.values()), seeds)


def _setting(key: str) -> str:
    """Accept a setting spelt as its flag."""
    return key.replace("-", "_")
