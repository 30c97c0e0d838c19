"""Runs scikit-learn and SciPy on Graft's arrays and on NumPy's, and compares. They read a variable when imported."""

import os
from typing import Any

os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import sklearn
from scipy import special, stats
from scipy.cluster.vq import whiten
from scipy.integrate import trapezoid
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler

import graft

CLIENTS: dict[str, Any] = {
    "PCA": lambda x, y, labels: PCA(3, svd_solver="full").fit(x).transform(x),
    "PCA by eigh": lambda x, y, labels: PCA(3, svd_solver="covariance_eigh", whiten=True).fit_transform(x),
    "randomised PCA": lambda x, y, labels: PCA(
        3, svd_solver="randomized", power_iteration_normalizer="QR", random_state=0
    ).fit_transform(x),
    "PCA by share": lambda x, y, labels: PCA(0.9, svd_solver="full").fit(x).explained_variance_ratio_,
    "ridge": lambda x, y, labels: Ridge(0.5, solver="svd").fit(x, y).predict(x),
    "discriminant": lambda x, y, labels: LinearDiscriminantAnalysis().fit(x, labels).predict_proba(x),
    "classes": lambda x, y, labels: LinearDiscriminantAnalysis().fit(x, labels).predict(x),
    "scaler": lambda x, y, labels: MinMaxScaler().fit_transform(x),
    "logsumexp": lambda x, y, labels: special.logsumexp(x, axis=1),
    "skew": lambda x, y, labels: stats.skew(x),
    "zscore": lambda x, y, labels: stats.zscore(x),
    "whiten": lambda x, y, labels: whiten(x),
    "trapezoid": lambda x, y, labels: trapezoid(x, dx=0.5),
}


def main() -> None:
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 3, 60)
    samples = (generator.normal(size=(60, 5)) + labels[:, None]) * [5, 4, 3, 2, 1]
    for dtype, tolerance in ("f8", 1e-10), ("f4", 1e-3):
        data = samples.astype(dtype), (samples @ [1, -2, 0, 3, 1]).astype(dtype), labels
        for name, client in CLIENTS.items():
            with sklearn.config_context(array_api_dispatch=True):
                result, expected = client(*map(graft.asarray, data)), client(*data)
            assert isinstance(result, graft.Array) and result.dtype == expected.dtype, name
            np.testing.assert_allclose(result.numpy(), expected, rtol=tolerance, atol=tolerance, err_msg=name)
    print(f"{len(CLIENTS)} agree")


main()
