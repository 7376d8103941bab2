"""F(4x4, 3x3), for a stride of 1, no padding, and outputs whose sides are multiples of 4."""

import numpy as np

POINTS = np.array([0, 1, -1, 2, -2], np.float64)


def evaluation(terms):
    """At the points, and at infinity."""
    return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])


OUTPUT = evaluation(4).T.astype(np.float32)
FILTER = evaluation(3).astype(np.float32)
INPUT = np.linalg.inv(evaluation(6)).T.astype(np.float32)


def conv2d(x, weight):
    tiles = np.lib.stride_tricks.sliding_window_view(x, (6, 6), (2, 3))[:, :, ::4, ::4]
    product = np.einsum("nchwij,kcij->nkhwij", INPUT @ tiles @ INPUT.T, FILTER @ weight @ FILTER.T)
    y = (OUTPUT @ product @ OUTPUT.T).transpose(0, 1, 2, 4, 3, 5)
    return y.reshape(len(x), len(weight), x.shape[2] - 2, x.shape[3] - 2)
