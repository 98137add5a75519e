"""The paper's experiments: their statistics against scipy, and each command at its smallest."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benches.paper import runs
from benches.paper.__main__ import app
from benches.paper.efficiency import compare, queries_needed
from benches.paper.subjects import score
from bidlab.reports.statistics import Mean


def run(capsys, line, *more):
    command, bound, _ = app.parse_args([*line.split(), *map(str, more)], exit_on_error=False)
    command(*bound.args, **bound.kwargs)
    return capsys.readouterr().out


@pytest.mark.parametrize("seed", range(10))
def test_queries_needed_is_the_first_that_welchs_test_accepts(seed):
    rng = np.random.default_rng(seed)
    paths, finals = rng.normal(np.linspace(-1, 3, 50), 0.5, (12, 50)), rng.normal(0, 2, 30)
    test = stats.ttest_ind(paths, finals[:, None], equal_var=False, alternative="greater")
    assert queries_needed(paths, finals) == 1 + np.flatnonzero(test.pvalue < 0.05)[0]


def test_no_verdict_from_fewer_than_ten_seeds():
    assert compare(Mean([1, 2] * 4), (1.5, 0.1))[-1] == "too few seeds"
    verdicts = [compare(Mean([1, 2] * 5), (mean, 0.1))[-1] for mean in (1.0, 1.8, 2.0)]
    assert verdicts == ["higher", "agrees", "lower"]


def test_a_shift_spoils_r_squared_but_not_the_centred_one():
    true = np.array([0.0, 2.0, 4.0, 6.0])
    assert score(true + 1, true, typical=4.0) == pytest.approx([0.8, 1, 0.25, 1])


def test_the_tables_share_their_runs(tmp_path, capsys, monkeypatch):
    def command(line):
        return run(capsys, f"{line} --domains lsvm --folder", tmp_path)

    assert "| LSVM | without |" in command("bridge --seeds 2")
    both = (runs.collect(tmp_path, "lsvm", each, 2) for each in ("mlhca", "mlhca-no-bridge"))
    for bridged, without in zip(*(each["true"] for each in both), strict=True):
        assert bridged[:40] == without[:40]
        assert min(bridged[40:]) >= bridged[39] - 1e-12
    assert "| LSVM | cca, raised | 1 | 8.91 |" in command("efficiency --designs cca --seeds 1")

    monkeypatch.delattr("bidlab.auction.run.simulate")
    assert "| LSVM | mlhca | 2 |" in command("efficiency --designs mlhca --seeds 2")
    assert "| LSVM | mlhca |" in command("revenue --designs mlhca --seeds 2")
    assert {each.name for each in tmp_path.glob("*.png")} == {"figure-4.png", "figures-2-and-3.png"}


def test_runs_are_paired_by_seed(tmp_path, capsys, monkeypatch):
    ours = pd.DataFrame({"seed": [10001, 10002, 10003], "own": [0.97, 0.91, 0.5]})
    monkeypatch.setattr("benches.paper.efficiency.collect", lambda *_: ours)
    (tmp_path / "mlcca_per_seed.csv").write_text("domain,mechanism,seed,round,clock")
    (tmp_path / "boca_mrvm_per_seed.csv").write_text(
        "seed,boca_efficiency,mvnn_mlca_efficiency\n10002,1,0.89\n10001,1,0.95\n10004,1,1"
    )
    shown = run(capsys, "paired", tmp_path, "--designs", "mlca")
    assert "| MRVM | mlca | MLCA | 2 | 6.00 | 8.00 | -2.00 ± 0.00 | too few seeds |" in shown


def test_learning_and_tuning(tmp_path, capsys):
    learnt = run(
        capsys, "learning --domains srvm --seeds 1 --trials 2 --bundles 200 --folder", tmp_path
    )
    mixed = next(line for line in learnt.splitlines() if line.startswith("| SRVM | 40 | 20 |"))
    assert float(mixed.split("|")[5].split()[0]) > 0.95
    assert "| found | random |" in run(
        capsys, "tuning --domain srvm --trials 2 --seeds 1 --bundles 50"
    )
