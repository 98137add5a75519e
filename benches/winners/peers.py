"""The textbook integer program, given to HiGHS and to SCIP with their default settings.

Only the solver's own call is timed, and both are limited by CPU time.
"""

import time
from typing import NamedTuple

import highspy
import numpy as np
import pyscipopt
from scipy import sparse


class Run(NamedTuple):
    seconds: float
    welfare: float
    bound: float
    proven: bool


def constraints(market, bids):
    """Return a row for each item and for each bidder with several bids, and their limits."""
    owned = bids.bidders == np.flatnonzero(np.bincount(bids.bidders) > 1)[:, None]
    matrix = sparse.csr_array(np.vstack([bids.bundles.T, owned]), dtype=float)
    return matrix, np.append(market.capacities, np.ones(len(owned)))


def highs_model(matrix, limits, values):
    model, size = highspy.Highs(), values.size
    model.silent()
    model.addVars(size, np.zeros(size), np.ones(size))
    model.changeColsCost(size, np.arange(size), values)
    model.changeObjectiveSense(highspy.ObjSense.kMaximize)
    entries = matrix.nnz, matrix.indptr, matrix.indices, matrix.data
    model.addRows(limits.size, np.full(limits.size, -np.inf), limits, *entries)
    return model


def highs(market, bids, limit):
    model, size = highs_model(*constraints(market, bids), bids.values), len(bids)
    model.changeColsIntegrality(size, np.arange(size), np.ones(size, dtype=np.uint8))
    start = time.process_time()
    model.cbMipInterrupt.subscribe(lambda call: call.interrupt(time.process_time() > start + limit))
    model.run()
    seconds, info = time.process_time() - start, model.getInfo()
    proven = model.getModelStatus() == highspy.HighsModelStatus.kOptimal
    found = info.primal_solution_status == highspy.kSolutionStatusFeasible
    return Run(
        seconds, info.objective_function_value if found else 0.0, info.mip_dual_bound, proven
    )


def scip(market, bids, limit):
    model = pyscipopt.Model()
    model.hideOutput()
    model.setParams({"timing/clocktype": 1, "limits/time": limit})  # 1 is the CPU clock
    wins = [model.addVar(vtype="B", obj=value) for value in bids.values]
    model.setMaximize()
    matrix, limits = constraints(market, bids)
    for row, most in zip(matrix.toarray(), limits, strict=True):
        model.addCons(pyscipopt.quicksum(row[j] * wins[j] for j in row.nonzero()[0]) <= most)
    start = time.process_time()
    model.optimize()
    seconds = time.process_time() - start
    return Run(
        seconds, model.getPrimalbound(), model.getDualbound(), model.getStatus() == "optimal"
    )


PEERS = {"HiGHS": highs, "SCIP": scip}
