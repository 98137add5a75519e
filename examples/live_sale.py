"""A spectrum sale through ask and tell, saved after every round and resumed from its record.

The auction sees only the public market. Here the answers come from the values in the sale's file;
in a real one they would come from the bidders.
"""

import tempfile
from pathlib import Path

from auctions import MLHCA, DemandQuery, Record, resume
from bidlab.files import read_instance
from bridges import MultiScaleClock

sale = read_instance(Path(__file__).with_name("spectrum_sale.toml"))
market, bidders = sale.market, dict(zip(sale.market.bidders, sale.bidders, strict=True))

with tempfile.TemporaryDirectory() as folder:
    record = Path(folder) / "sale.json"
    auction = MLHCA(MultiScaleClock(), ml_rounds=5, value_rounds=15).start(market, seed=0)

    while (query := auction.ask()) is not None:
        for name in auction.waiting_for:
            if isinstance(query, DemandQuery):
                auction.tell({name: bidders[name].demand(query.prices)})
            else:
                auction.tell({name: bidders[name].values(query.bundles[name])})
        auction.save(record)
        auction = resume(record)  # this could be another process, on another day

    auction.save(record)
    outcome = Record.load(record).audit()  # from the recorded answers alone

for name, bundle, payment in zip(market.bidders, outcome.allocation, outcome.payments, strict=True):
    print(f"{name:10} pays {payment:6.2f} for {market.describe(bundle) or 'nothing'}")
