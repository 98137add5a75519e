import json

import numpy as np
import pytest

import bidlab
from bidlab.catalogue import ADVERSARIES, LEARNERS
from bidlab.cli import main
from multiscale import adversaries, values


def run(learner="msmw", **settings):
    return bidlab.sweep("regret", learner=learner, **settings, seeds=1, lists=True).iloc[0]


@pytest.mark.parametrize("adversary", ADVERSARIES.parts)
def test_prod_keeps_its_bound_against_every_adversary(adversary):
    record = run(learner="prod", adversary=adversary, rounds=500)
    assert record["regret_over_bound"] <= 1
    assert record["best_regret"] == max(record["regret"]) == record["path"]["regret"][-1]


def test_every_learner_runs_and_plots(tmp_path, capsys):
    flags = ["--rounds", "200", "--high", "100", "--seeds", "1-2", "--json"]
    assert main(["regret", "--learners", ",".join(LEARNERS.parts), *flags]) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(records) == 2 * len(LEARNERS.parts)
    assert len({round(record["best_total"], 6) for record in records}) == 2  # one per seed
    assert main(["regret", "--learners", "msmw,ucb1", *flags, "--plot", f"{tmp_path}/r.svg"]) == 0
    assert "bound" in (tmp_path / "r.svg").read_text()


def test_a_users_matrix(tmp_path, capsys):
    path = tmp_path / "rewards.csv"
    path.write_text("round;safe;risky;note\n1;0,5;-20;oops\n2;0,5;10;\n3;0,5;15;\n")
    record = run(learner="leader", file=path)
    assert (record["ranges"], record["regret"]) == ([0.5, 20], [0, 3.5])
    assert main(["regret", str(path)]) == 0
    assert "skipped the columns 'round', 'note'" in " ".join(capsys.readouterr().out.split())
    assert main(["regret", str(path), "--ranges", "1,10"]) == 2
    assert "line 2, column 'risky': '-20' exceeds 10" in capsys.readouterr().err
    assert main(["regret", str(path), "--learners", "ucb1"]) == 2
    assert "ucb1 needs rewards that are not negative" in capsys.readouterr().err
    assert main(["regret", "missing.csv"]) == 2
    assert "there is no file 'missing.csv'" in capsys.readouterr().err


def test_records_stay_small():
    record = run(adversary="coin-flips", actions=5000, rounds=200)
    assert len(record.to_json()) < 20_000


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
    assert run(file=path)["actions"] == actions


def test_own_adversaries_streams_and_matrices():
    def contrary(ranges, rounds):
        return adversaries.anti_leader(ranges, rounds)

    def doubled(rounds, rng):
        return 2 * values.uniform(rounds, rng)

    sized = {"rounds": 60, "actions": 3}
    named = run(adversary="anti-leader", **sized)["regret"]
    assert run(adversary=contrary, **sized)["regret"] == named
    assert run(adversary=contrary(np.array([1, 1e3, 1e6]), 60))["regret"] == pytest.approx(named)
    assert run(adversary=doubled, rounds=60, ranges=[2])["best_total"] == 120
    assert run("leader", adversary=np.array([[1, 0], [1, 9], [1, 9]]))["best_total"] == 18


def test_msmw_pays_for_the_oscillators_range_on_the_smallest_action_and_prod_does_not(capsys):
    runs = bidlab.sweep(
        "regret", learner=["msmw", "prod"], adversary="oscillator", rounds=400, seeds=1
    )
    msmw, prod = runs["smallest_regret"]
    assert prod < 1e3 < msmw
    assert main(["regret", "oscillator", "--rounds", "400", "--learner", "msmw"]) == 0
    assert f"{msmw:,.0f}" in capsys.readouterr().out


def test_regret_is_drawn_against_the_upper_bound_and_the_horizon(tmp_path):
    flags = f"--high 1e2,1e6 --rounds 100,1000 --seeds 1-2 --learner msmw,hedge --out {tmp_path}"
    assert main(["regret", *flags.split(), "--plot", f"{tmp_path}/scaling.svg"]) == 0
    drawn = (tmp_path / "scaling.svg").read_text()
    assert (drawn.count("<!-- upper bound"), drawn.count("<!-- horizon")) == (2, 2)
    regret = bidlab.load(tmp_path).query("rounds == 1000").groupby(["setting", "high"])
    means = regret["best_regret"].mean()
    assert means["msmw", 1e6] < means["hedge", 1e6]
