"""The settings of `bidlab solve`."""

from dataclasses import dataclass
from typing import Any, Literal

from bidlab.catalogue import PAYMENTS
from bidlab.settings import Settings as Base
from bidlab.settings import file_setting, setting


@dataclass(frozen=True)
class Settings(Base):
    """Find the exact winners and payments for a file of bids."""

    bidfile: Any = setting(
        "A CATS file, an export of SATS, or a table with one bid to a row.",
        file=True,
        several=False,
    )
    payments: Any = setting("The payment rule, like vcg-nearest.", "vcg", slot=PAYMENTS)
    time_limit: float | None = setting("Seconds after which to print what is known.", gt=0)
    explain: bool = setting(
        "Show VCG and core payments, and who would win without each winner.", False
    )
    capacities: Any = file_setting("capacities")
    reserves: Any = file_setting("reserves")
    sheet: str | None = file_setting("sheet")
    ignore: tuple[str, ...] | None = file_setting("ignore")
    decimal: Literal[".", ","] | None = file_setting("decimal")
