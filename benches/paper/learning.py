"""How well one bidder's values are learnt from demand queries, value queries, or both."""

from functools import partial
from pathlib import Path

from auctions import Network, presets
from benches.output import interval, table
from benches.paper import published
from benches.paper.runs import FOLDER, Domain
from benches.paper.subjects import METRICS, TYPES, Subject, cohorts, mean_scores
from benches.paper.tuning import fit, search
from bidlab.reports.style import COLOURS, figure

TRAINING_SETS = (40, 20), (0, 60), (60, 0)  # demand queries and value queries


def learning(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    seeds: int = 10,
    bundles: int = 50_000,
    trials: int = 30,
    licences: bool = False,
    default: bool = False,
    folder: Path = FOLDER,
) -> None:
    """Tables 1 and 3 to 5, and Figure 1: learning from demand, value and mixed queries.

    Parameters
    ----------
    bundles
        The size of the random test set.
    trials
        Recipes to try for each row, on other bidders, besides that of Table 8.
    licences
        Draw random bundles licence by licence, not count by count.
    default
        Use bidlab's default learner, and tune nothing.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with figure(folder / "figure-1.png", 3 * len(domains), columns=3) as axes:
        panels = iter(axes)
        for domain in domains:
            validation, test = cohorts(domain, TYPES[domain], seeds, bundles, licences)
            for queries in TRAINING_SETS:
                recipe = (
                    None if default else presets.paper_recipe(domain, TYPES[domain], values=True)
                )
                if recipe and trials:
                    merit = partial(fit, validation, *queries, "random")
                    recipe = max(recipe, search(merit, recipe, trials), key=merit)
                networks = [each.train(recipe, *queries) for each in test]
                for name, means in mean_scores(test, networks).items():
                    pairs = zip(means, published.LEARNING[domain, *queries][name], strict=True)
                    cells = (f"{interval(ours)} ({theirs:.2f})" for ours, theirs in pairs)
                    rows.append([domain.upper(), *queries, name, *cells])
                title = "{}, {} demand and {} value queries".format(domain.upper(), *queries)
                _scatter(next(panels), test[0], networks[0], title)
    title = f"Means over {seeds} bidders, with the published ones in brackets"
    table(title, ["domain", "demand queries", "value queries", "test bundles", *METRICS], rows)


def _scatter(axis, subject: Subject, network: Network, title: str) -> None:
    for (name, test), colour, marker in zip(subject.tests.items(), COLOURS, "o^", strict=False):
        bundles, values = test.bundles[:1000], test.values[:1000]
        predicted = network.values(bundles)
        axis.scatter(values, predicted, 6, colour, marker=marker, label=f"{name} bundles")
    demanded, inferred = subject.tests["demanded"].values, subject.inferred
    axis.scatter(demanded, inferred, 6, COLOURS[2], marker="x", label="their inferred values")
    axis.axline((0, 0), slope=1, color="black", linewidth=1)
    axis.set(title=title, xlabel="true value", ylabel="predicted value")
    axis.legend()
