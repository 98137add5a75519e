"""The nouns of a combinatorial auction: market, queries, reports, bids and outcome."""
