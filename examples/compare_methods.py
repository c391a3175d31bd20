"""Draw a true graph beside three estimates: `python examples/compare_methods.py OUT.png`."""

import sys

import pandas as pd

import pycausal_port as cp

truth = cp.Graph.from_edges(
    [
        ("rain", "soil"),
        ("irrigation", "soil"),
        ("sun", "heat"),
        ("soil", "growth"),
        ("heat", "growth"),
        ("growth", "yield"),
    ]
)
# Observational rows, and one experiment per variable that shifts it.
data = cp.simulate_experiments(truth, 1000, "shift", mean=2, spread=0.5, seed=1)
observed = pd.DataFrame(data.observational, columns=truth.labels)
everything = pd.DataFrame(data.rows, columns=truth.labels)

figure = cp.plot_graphs(
    {
        "Truth": truth,
        "PC": cp.pc(observed, alpha=0.01),
        "FCI, which allows hidden causes": cp.fci(observed, alpha=0.01),
        "ICP, from the experiments": cp.icp_graph(
            everything, data.environments, alpha=0.01, interventions=data.targets
        ),
    }
)
figure.savefig(sys.argv[1], dpi=90, bbox_inches="tight")
