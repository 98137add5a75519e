"""The entry point of the `bidlab` command."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from bidlab.commands.auction import auction
from bidlab.commands.solve import solve

app = App(
    name="bidlab",
    help="Multi-scale online pricing and ML-powered combinatorial auctions.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.command(auction)
app.command(solve)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Bad input gets one line on standard error."""
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except (CycloptsError, ValueError, OSError, ModuleNotFoundError) as error:
        print("bidlab:", " ".join(str(error).split()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
