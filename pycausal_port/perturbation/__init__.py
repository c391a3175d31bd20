"""Networks from perturbation experiments: DR-FFL and TRANSWESD."""
