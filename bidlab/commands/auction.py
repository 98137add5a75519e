"""`bidlab auction`."""


def auction(domain: str) -> None:
    """Run an auction."""
