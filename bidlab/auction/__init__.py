"""`bidlab auction`: a market, a conduct and a mechanism."""
