"""A sweep written down in a TOML file. It holds names only, and never loads code."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from _bidlab.storage import PathLike
from bidlab.catalogue import EXPERIMENTS
from bidlab.files.documents import Document
from bidlab.files.text import read_text
from bidlab.runs.plan import Plan, make_plan
from bidlab.runs.seeds import Seeds, parse_seeds
from bidlab.settings import SettingError


class _SweepFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    experiment: Literal[EXPERIMENTS]  # type: ignore[valid-type]
    seeds: Any = None
    settings: dict[str, Any] = {}
    compare: list[dict[str, Any]] = []


def read_plan(path: PathLike, seeds: Seeds | None = None) -> Plan:
    """Return the plan in a sweep file. `seeds` replace the file's."""
    document = Document(path, read_text(path), toml=True)
    file, variants = document.validate(_SweepFile), dict[str, Any]()
    try:
        seeds = parse_seeds(file.seeds) if seeds is None and file.seeds is not None else seeds
    except ValueError as error:
        raise document.error(["seeds"], str(error)) from None
    for number, entry in enumerate(file.compare or [{}]):
        whole = ("compare", number) if file.compare else ("settings",)
        places = {key.replace("-", "_"): ("settings", key) for key in file.settings}
        places |= {key.replace("-", "_"): (*whole, key) for key in entry}  # type: ignore[misc]
        try:
            plan = make_plan(file.experiment, [file.settings | entry], seeds, Path(path).parent)
        except SettingError as error:
            place = places.get(error.setting.replace("-", "_"), (*whole, error.setting))
            raise document.error(place, error.naming("")) from None
        except (ValueError, OSError) as error:
            raise document.error(whole, str(error)) from None
        variants |= plan.variants
    return Plan(plan.experiment, variants, plan.seeds)
