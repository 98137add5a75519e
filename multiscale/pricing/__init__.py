"""Online pricing: each price is an action whose range is its margin."""
