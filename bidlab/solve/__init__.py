"""`bidlab solve`: winners and payments for sealed bids."""
