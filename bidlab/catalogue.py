"""The names that settings take, in a module so light that `bidlab --help` can import it."""

from typing import Literal

MechanismName = Literal["mlhca", "ml-cca", "cca", "mlca", "boca", "random"]
PresetName = Literal["paper"]
PriceRuleName = Literal["increment", "multiscale", "multiscale-bandit", "multiscale-plain"]
MlPriceRuleName = Literal["nextprice", "multiscale"]
OptimiserName = Literal["search", "milp", "enumeration"]
SupplementaryName = Literal["raised", "profit-max"]
PaymentsName = Literal["vcg", "vcg-nearest", "pay-as-bid"]
Feedback = Literal["sales", "values"]
ExpertsName = Literal["reserve-and-cap", "myerson"]
DecimalMark = Literal[".", ","]
