"""Docstrings agree with signatures, and their examples run."""

import doctest
import inspect
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pycausal_port as cp

PUBLIC = {name: getattr(cp, name) for name in cp.__all__}
# Names whose docstring is not yet in the NumPy convention.
TO_DO = """
AdjustmentCheck AgesResult BinCITest BootstrapResult CITest CategoricalScore CoarseCITest Concern
DRFFLResult DSepAMTest DSepTest DagPag Design DirectLingamResult DisCITest Edge EdgePath
EffectResult EnvironmentsResult Experiments Extension FCIResult FaskResult FlexCITest FlexMITest
FunctionScore GaussCITest GaussL0penIntScore GaussL0penObsScore GaussMITest GaussParDAG GlobalFit
Graph GraphCheck GraphScores HiddenICPResult ICPGraphResult ICPResult ImpossibleTest InputError
KnockoutsResult KnowledgeConflict LaggedLinks LingamResult Link LocalFit MixCITest MixedCITest
MixedScore NonlinearCITest OrdinalScore Orientation OrientedLinks PCResult PCSelectResult
PdsepResult RFCIOrientation RRandom RankCITest RetriedOrientation SavedICP SavedSearch Score
ScoreResult Sepsets SkeletonRates SkeletonResult Study Targets TranswesdResult TripleVotes
add_bg_knowledge adjustment agreement backdoor bootstrap boss_env causal_effect check_graph
compare_graphs cond_ind_fisher_z connected_graph cor_graph dag2cpdag dag2essgraph dag2pag discover
dr_ffl dsep dsep_am edge_path edge_table effect fask g_square_bin g_square_dis gac graph_layout
icp_graph implied_independences is_valid_graph knockouts lagged_correlation mat2targets mcor
meek_rules opt_adj_set opt_target pag2anc pag2conf pag2edge pag2mag_am pc_cons_intern pc_select
pc_select_presel pcalg2dagitty pcor_order pdag2all_dags pdag2dag pdsep plot_comparison
plot_frequencies plot_graph plot_graphs poss_an poss_de r_gauss_pardag rand_dag random_dag
read_graph read_r read_study read_table rmv_dag rmvnorm_ivent run_study score_graph search_am shd
simulate_experiments targets2mat transwesd true_cov udag2apag udag2pag udag2pdag udag2pdag_relaxed
udag2pdag_special visible_edge wgt_matrix write_graph z_stat
"""
DONE = sorted(PUBLIC.keys() - set(TO_DO.split()))
FUNCTIONS = [name for name in DONE if inspect.isfunction(PUBLIC[name])]


def sections(name):
    parts = re.split(r"(?m)^(\w+)\n-{3,}\n", inspect.getdoc(PUBLIC[name]))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def described(section):
    headings = re.findall(r"(?m)^\**(\w[\w, ]*)\n +\S", section)
    return sorted(name for heading in headings for name in heading.split(", "))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_describes_its_signature(name):
    found = sections(name)
    assert found.keys() >= {"Parameters", "Returns", "Raises", "References", "Examples"}
    assert described(found["Parameters"]) == sorted(inspect.signature(PUBLIC[name]).parameters)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_example_runs(name):
    names = {"np": np, "pd": pd, **PUBLIC}
    example = doctest.DocTestParser().get_doctest(sections(name)["Examples"], names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_package_loads_without_docstrings():
    code = "from pycausal_port.docstrings import *; documented(PAG)(lambda rules: 0)"
    subprocess.run([sys.executable, "-OO", "-c", code], check=True)
