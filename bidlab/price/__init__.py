"""`bidlab price`: the best price from a shop's records, or pricers on buyers and scenarios."""
