import json

import numpy as np
import pytest

import bidlab
from bidlab.cli import main
from bidlab.regret.command import regret
from bidlab.regret.run import ADVERSARIES, LEARNERS, STREAMS, Settings, run


@pytest.mark.parametrize("adversary", [*ADVERSARIES, *STREAMS])
def test_prod_keeps_its_bound_against_every_adversary(adversary):
    record = run(Settings(learner="prod", adversary=adversary, rounds=500), seed=1)
    assert record["regret_over_bound"] <= 1
    assert record["best_regret"] == max(record["regret"]) == record["path"]["regret"][-1]
    assert adversary in regret.__doc__


def test_every_learner_runs_and_plots(tmp_path, capsys):
    flags = ["--rounds", "200", "--high", "100", "--seeds", "1-2", "--json"]
    assert main(["regret", "--learners", ",".join(LEARNERS), *flags]) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(records) == 2 * len(LEARNERS)
    assert len({round(record["best_total"], 6) for record in records}) == 2  # one per seed
    assert all(name in regret.__doc__ for name in LEARNERS)
    assert main(["regret", "--learners", "msmw,ucb1", *flags, "--plot", f"{tmp_path}/r.svg"]) == 0
    assert "bound" in (tmp_path / "r.svg").read_text()


def test_a_users_matrix(tmp_path, capsys):
    path = tmp_path / "rewards.csv"
    path.write_text("round;safe;risky;note\n1;0,5;-20;oops\n2;0,5;10;\n3;0,5;15;\n")
    record = run(Settings(learner="leader", file=path), seed=0)
    assert (record["ranges"], record["regret"]) == ([0.5, 20], [0, 3.5])
    assert main(["regret", str(path)]) == 0
    assert "skipped the columns 'round', 'note'" in " ".join(capsys.readouterr().out.split())
    assert main(["regret", str(path), "--ranges", "1,10"]) == 2
    assert "line 2, column 'risky': '-20' exceeds 10" in capsys.readouterr().err
    assert main(["regret", str(path), "--learners", "ucb1"]) == 2
    assert "ucb1 needs rewards that are not negative" in capsys.readouterr().err
    assert main(["regret", "missing.csv"]) == 2
    assert "neither a file nor an adversary" in capsys.readouterr().err


def test_records_stay_small():
    record = run(Settings(adversary="coin-flips", actions=5000, rounds=200), seed=0)
    assert len(json.dumps(record)) < 20_000


class Blind:
    """A bandit that learns nothing."""

    def __init__(self, ranges, seed):
        self.actions, self.rng = ranges.size, np.random.default_rng(seed)

    def choose(self):
        return self.rng.integers(self.actions)

    def update(self, choice, reward):
        pass


def test_a_users_learner_joins_a_sweep_and_gets_each_seed():
    def study():
        return bidlab.sweep(
            "regret", learner=[Blind, "ucb1"], adversary="revival", rounds=90, seeds="1-4"
        )

    runs = study()
    assert runs.groupby("setting")["earned"].nunique().to_dict() == {"Blind": 4, "ucb1": 1}
    assert runs["earned"].tolist() == study()["earned"].tolist()


@pytest.mark.parametrize(
    ("header", "row", "actions"),
    [("a,Round", "5,{n}", 1), ("day,a", "{n},5", 1)],
)
def test_a_column_that_numbers_the_rounds_is_no_action(tmp_path, header, row, actions):
    path = tmp_path / "rewards.csv"
    path.write_text("\n".join([header, *(row.format(n=n) for n in range(1, 31))]))
    assert run(Settings(file=path), seed=0)["actions"] == actions
