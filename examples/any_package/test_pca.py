import numpy as np
from sklearn.decomposition import PCA


def test_variances(r_answer):
    x = np.random.default_rng(0).normal(size=(30, 3)) * [1, 2, 3]
    r_answer("stats::prcomp", {"x": x}).assert_matches(sdev=PCA().fit(x).explained_variance_ ** 0.5)
