"""The commands, each in a process of its own, so that start-up counts."""

import subprocess
import sys
from functools import partial

from benches.public import results
from benches.public.jobs import job


def _sweep_file(seeds):
    head = "version = 1", 'experiment = "auction"', f'seeds = "1-{seeds}"', "[settings]"
    return results.write("sweep.toml", *head, 'domain = "gsvm"', 'mechanism = "cca"')


def command(title, unit, small, large, argument=str):
    """Register the command in `title`, in which N stands for what `argument` makes of the size."""

    def prepare(size):
        words = [argument(size) if word in ("N", "FILE") else word for word in title.split()]
        return partial(
            subprocess.run, [sys.executable, "-m", *words], check=True, capture_output=True
        )

    job(title, unit, small, large)(prepare)


command("bidlab --help", "-", 1, 1)
command("bidlab auction gsvm --value-rounds N", "queries", 2, 200)
command("bidlab auction mrvm --value-rounds N", "queries", 2, 200)
command("bidlab auction FILE", "bidders", 5, 50, results.market_file)
command("bidlab solve FILE", "bidders", 10, 500, results.cats_file)
command("bidlab price FILE", "rows", 1000, 1_000_000, results.values_file)
command("bidlab price FILE --feedback values", "rows", 1000, 1_000_000, results.values_file)
command("bidlab price FILE --group auction", "rows", 1000, 100_000, results.values_file)
command("bidlab price FILE --sold sold", "rows", 1000, 1_000_000, results.offers_file)
command("bidlab regret --rounds N", "rounds", 1000, 100_000)
command("bidlab regret anti-leader --rounds N", "rounds", 1000, 20_000)
command("bidlab regret FILE", "rows", 100, 100_000, results.rewards_file)
command("bidlab sweep FILE", "runs", 2, 200, _sweep_file)
command("bidlab report FILE", "runs", 10, 400, results.stored)
