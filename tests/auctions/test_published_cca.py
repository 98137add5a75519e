import csv
from collections import defaultdict
from dataclasses import replace

import pytest

from auctions import Reports, determine_winners, presets, sats, simulate


def efficiency(instance, bids):
    allocation = determine_winners(instance.market, bids).allocation
    return instance.welfare(allocation) / instance.optimum().welfare


@pytest.mark.parametrize("domain", sats.DOMAINS)
def test_the_paper_preset_matches_every_exact_published_row(shared, domain):
    rows = defaultdict(list)
    with (shared / "published" / "cca_per_seed.csv").open() as file:
        for row in csv.DictReader(file):
            if row["domain"].lower() == domain and row["mechanism"] == "CCA":
                rows[int(row["seed"])].append(row)

    checked = 0
    for seed, published in rows.items():
        instance = sats.load(domain, seed)
        auction = simulate(presets.paper("cca", instance), instance, seed).auction
        for row in published:
            bids = Reports(instance.market, auction.events[: int(row["round"])]).bids()
            true = [
                instance.bidders[i].value(x)
                for i, x in zip(bids.bidders, bids.bundles, strict=True)
            ]
            raised = replace(bids, values=bids.values * 0 + true)
            for column, each in (("clock", bids), ("raised", raised)):
                if row[f"{column}_exact"] == "1":
                    found = efficiency(instance, each)
                    assert found == pytest.approx(float(row[column]), abs=1e-6), (row, column)
                    checked += 1
    assert checked > 200
