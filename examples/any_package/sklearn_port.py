from sklearn.decomposition import PCA
from sklearn.isotonic import isotonic_regression

from r_reference import Port

port = Port("scikit-learn", distribution="scikit-learn")
pca = {"sdev": lambda fit: fit.explained_variance_**0.5, "rotation": "components_.T"}
port.mirror("stats::prcomp", lambda x: PCA().fit(x), fields=pca | {"center": "mean_"})
port.mirror("stats::isoreg", lambda x: {"yf": isotonic_regression(x)})
