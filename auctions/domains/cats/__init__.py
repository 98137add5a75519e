"""Three distributions of the Combinatorial Auction Test Suite (Leyton-Brown, Pearson, Shoham 2000).

They follow the program's distributions under its default parameters, but not its random numbers.
"""

from auctions.domains.cats.neighbours import arbitrary, regions
from auctions.domains.cats.routes import paths

__all__ = ["arbitrary", "paths", "regions"]
