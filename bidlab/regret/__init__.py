"""`bidlab regret`: learners against an adversary."""
