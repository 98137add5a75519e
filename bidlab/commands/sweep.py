"""`bidlab sweep`: run the experiments in a TOML file."""

from pathlib import Path

from bidlab.commands.flags import ONCE, Running


def sweep(file: Path, /, *, running: Running = ONCE) -> int:
    """Run every setting in a sweep file on every seed.

    Parameters
    ----------
    file
        A TOML file that names the experiment, its seeds and lists of settings.
    """
    from bidlab.commands.running import run_plan
    from bidlab.runs.sweep_file import read_plan

    return run_plan(read_plan(file, running.seeds), running)
