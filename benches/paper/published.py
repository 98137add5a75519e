"""The authors' results, in per cent, as (mean, half-width of the 95% interval).

From Soumalias, Heiss, Weissteiner and Seuken, arXiv:2411.09355, and its ICML 2025 version.
"""

DOMAINS = "gsvm", "lsvm", "srvm", "mrvm"


def _by_domain(*entries):
    return dict(zip(DOMAINS, entries, strict=True))


# By mechanism, and by the entry of a run that says which bids count: its own, the raised ones
# too, or also the profit-max ones, which give the final efficiency.
LOSS = {
    ("cca", "own"): _by_domain((9.60, 1.49), (17.44, 1.60), (0.37, 0.11), (7.53, 0.48)),
    ("cca", "raised"): _by_domain((6.41, None), (8.40, None), (0.19, None), (7.38, None)),
    ("cca", "efficiency"): _by_domain((0.00, None), (0.24, None), (0.00, None), (6.82, None)),
    ("ml-cca", "own"): _by_domain((1.77, 0.68), (8.36, 1.70), (0.41, 0.11), (6.94, 0.24)),
    ("ml-cca", "raised"): _by_domain((1.07, 0.37), (3.61, 0.77), (0.07, 0.02), (6.68, 0.22)),
    ("ml-cca", "efficiency"): _by_domain((0.00, None), (0.05, None), (0.00, None), (6.32, None)),
    ("mlhca", "own"): _by_domain((0.00, 0.00), (0.04, 0.07), (0.00, 0.00), (4.81, 0.57)),
    ("mlca", "own"): _by_domain((0.00, 0.00), (0.70, 0.40), (0.23, 0.06), (8.16, 0.41)),
    ("boca", "own"): _by_domain(None, (0.39, 0.31), (0.06, 0.02), (7.77, 0.35)),
    ("random", "own"): _by_domain((30.34, 1.61), (31.73, 2.15), (28.56, 1.74), (48.79, 1.13)),
}
REVENUE = {
    "mlhca": _by_domain((70.15, 4.43), (79.43, 3.05), (56.05, 1.69), (27.97, 2.16)),
    "boca": _by_domain(None, (73.53, 3.72), (54.22, 1.46), (42.04, 1.89)),
}
# The queries after which MLHCA beats a mechanism's final efficiency.
QUERIES_NEEDED = {
    ("boca", "own"): _by_domain(None, 58, 42, 54),
    ("ml-cca", "own"): _by_domain(42, 42, 42, 74),
    ("ml-cca", "raised"): _by_domain(42, 43, 42, 79),
}

# Tables 1 and 3 to 5, for networks tuned on random bundles. By domain, demand queries and value
# queries: R², Kendall tau, scaled MAE and centred R², on random bundles and on demanded ones.
_LEARNING = {
    ("gsvm", 40, 20): ((0.96, 0.90, 0.07, 0.96), (0.95, 0.94, 0.12, 0.98)),
    ("gsvm", 0, 60): ((0.99, 0.96, 0.03, 0.99), (0.98, 0.98, 0.05, 0.98)),
    ("gsvm", 60, 0): ((0.79, 0.83, 0.04, 0.91), (0.97, 0.94, 0.02, 0.98)),
    ("lsvm", 40, 20): ((0.38, 0.65, 0.46, 0.44), (0.88, 0.80, 0.33, 0.91)),
    ("lsvm", 0, 60): ((0.67, 0.75, 0.30, 0.67), (0.80, 0.81, 0.46, 0.87)),
    ("lsvm", 60, 0): ((-1.20, 0.80, 1.10, 0.46), (0.99, 0.84, 0.11, 0.99)),
    ("srvm", 40, 20): ((1.00, 0.97, 0.02, 1.00), (0.89, 0.90, 0.03, 0.93)),
    ("srvm", 0, 60): ((1.00, 0.99, 0.00, 1.00), (0.96, 0.97, 0.01, 0.97)),
    ("srvm", 60, 0): ((0.93, 0.96, 0.11, 0.97), (-0.13, 0.92, 0.10, 0.94)),
    ("mrvm", 40, 20): ((0.84, 0.79, 0.037, 0.84), (0.42, 0.80, 0.044, 0.80)),
    ("mrvm", 0, 60): ((0.73, 0.68, 0.052, 0.74), (-10.07, 0.64, 0.236, 0.20)),
    ("mrvm", 60, 0): ((0.24, 0.77, 0.103, 0.83), (-3.07, 0.77, 0.128, 0.76)),
}
LEARNING = {key: {"random": each[0], "demanded": each[1]} for key, each in _LEARNING.items()}
