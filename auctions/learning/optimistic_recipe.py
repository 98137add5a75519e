"""The settings of BOCA's networks, which need no torch."""

from auctions.vocabulary.parts import check_counts, check_positive, part


@part
class OptimisticRecipe:
    """The shape and training of a mean network and of its upper bound.

    Parameters
    ----------
    depth, neurons, skip, epochs, rate, l2
        As in `Recipe`.
    head_start
        Both networks start as one that had so many epochs of compiled training, which spares
        thousands in torch. With 0 they start as drawn, as in the paper.
    train_cutoffs
        Whether the cut-offs are trained, or stay as drawn.
    batch, points
        The reports in one step, and the random bundles at which it shapes the bound.
    dropout, dropout_decay
        The share of neurons dropped in the first epoch, and the factor on it in each next one.
    clip
        The limit on the norm of the upper bound's gradient.
    exploration, sharpness, above
        The paper's pi_exp, c and pi_above: how hard the bound is pushed up, how soon that fades
        with its distance from the mean, and how hard it is kept above the mean.
    mean, variance
        Of a neuron's input as drawn, if there is no head start.
    smoothing
        Below this error, the mean network's loss is squared and not absolute.
    """

    depth: int = 2
    neurons: int = 32
    skip: bool = True
    epochs: int = 100
    rate: float = 2e-3
    l2: float = 1e-7
    head_start: int = 600
    train_cutoffs: bool = True
    batch: int = 128
    points: int = 64
    dropout: float = 0.0
    dropout_decay: float = 0.9
    clip: float = 0.1
    exploration: float = 1.0
    sharpness: float = 60.0
    above: float = 120.0
    mean: float = 1.5
    variance: float = 0.06
    smoothing: float = 1 / 64

    def __post_init__(self) -> None:
        check_counts(self, "depth", least=1, most=32)
        check_counts(self, "neurons", least=1, most=2048)
        check_counts(self, "epochs", "batch", "points", least=1)
        check_counts(self, "head_start")
        check_positive(self, "rate", "clip", "sharpness", "mean", "variance", "smoothing")
        check_positive(self, "l2", "exploration", "above", or_zero=True)
        if not (0 <= self.dropout < 1 and 0 <= self.dropout_decay <= 1):
            raise ValueError("dropout must lie in [0, 1), and dropout_decay in [0, 1]")
