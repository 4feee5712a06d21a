"""The reference tools' outputs. Reads [function, *arguments] as JSON, and prints the result as JSON."""
import json
import sys

import cv2
import faiss
import numpy as np
import scipy.optimize
import sklearn.datasets
import sklearn.naive_bayes
import statsmodels
import vlfeat
from pretrained_reference import embed_images, embed_texts
from statistics_reference import *


def get_versions():
    return {"OpenCV": cv2.__version__, "faiss": faiss.__version__, "scikit-learn": sklearn.__version__, "SciPy": scipy.__version__, "statsmodels": statsmodels.__version__}


def compute_dense_sift(images, step, bin_size):
    return [dict(zip(("centres", "values"), vlfeat.dense_sift(grey, step, bin_size))) for grey in images]


def compute_keypoint_sift(grey):
    keypoints, values = cv2.SIFT_create().detectAndCompute(grey, None)
    return {"centres": [keypoint.pt for keypoint in keypoints], "values": values.astype(np.uint8)}


def count_keypoints(paths):
    return sum(len(cv2.SIFT_create().detect(cv2.imread(path, cv2.IMREAD_GRAYSCALE))) for path in paths)


def evaluate_matches(first, second, homography_path):
    """Lowe's ratio test at 0.8. A match is correct within 3 pixels of the position that the homography predicts."""
    pairs = cv2.BFMatcher().knnMatch(np.float32(first["values"]), np.float32(second["values"]), k=2)
    matches = [best for best, next_best in pairs if best.distance < 0.8 * next_best.distance]
    expected = cv2.perspectiveTransform(np.float64([first["centres"]]), np.loadtxt(homography_path))[0]
    correct = sum(np.linalg.norm(expected[pair.queryIdx] - second["centres"][pair.trainIdx]) < 3 for pair in matches)
    return {"correct": correct, "precision": correct / len(matches)}


def fit_k_means(points, size):
    clustering = faiss.Kmeans(points.shape[1], size, niter=25, seed=1, min_points_per_centroid=1)
    clustering.train(np.float32(points))
    return clustering.centroids


def run_exact_search(points, words):
    squared, _ = faiss.knn(np.float32(points), np.float32(words), 1)
    return {"meanSquared": squared.mean(dtype=np.float64), "mean": np.sqrt(squared.clip(0)).mean(dtype=np.float64)}


def predict_naive_bayes(train, labels, test):
    model = sklearn.naive_bayes.MultinomialNB(alpha=1, fit_prior=False).fit(np.float64(train), labels)
    return {"labels": model.predict(test), "probabilities": model.predict_proba(test)}


def minimise_svm_objective(points, signs, strength):
    """The minimum of the primal objective for each column of signs, by L-BFGS in 64 bits."""
    points = np.float64(points)

    def compute_objective(plane, y):
        weights, bias = plane[:-1], plane[-1]
        slack = np.maximum(0, 1 - y * (points @ weights + bias))
        gradient = np.append(strength * weights - (y * slack) @ points, -y @ slack)
        return (slack @ slack + strength * weights @ weights) / 2, gradient

    options = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 50_000}
    start = np.zeros(points.shape[1] + 1)
    return [scipy.optimize.minimize(compute_objective, start, (y,), "L-BFGS-B", jac=True, options=options).fun for y in np.float64(signs.T)]


def predict_normal_bayes(train, labels, test):
    model = cv2.ml.NormalBayesClassifier_create()
    model.train(train, cv2.ml.ROW_SAMPLE, np.int32(labels))
    return model.predict(test)[1].ravel()


def write_vocabulary(path, words):
    storage = cv2.FileStorage(path, cv2.FILE_STORAGE_WRITE)
    storage.write("dictionary", np.float32(words))
    storage.release()


def read_vocabulary(path):
    storage = cv2.FileStorage(path, cv2.FILE_STORAGE_READ)
    return storage.getNode("vocabulary").mat()


def count_equal_values(npy_path, libsvm_path, expected):
    sparse, _ = sklearn.datasets.load_svmlight_file(libsvm_path, n_features=expected.shape[1], dtype=np.float32, zero_based=False)
    return [(np.load(npy_path) == expected).sum(), (sparse.toarray() == expected).sum()]


def load_matrices(node):
    return np.fromfile(node["file"], node["type"]).reshape(node["rows"], node["cols"]) if "file" in node else node


name, *arguments = json.load(sys.stdin, object_hook=load_matrices)
json.dump(globals()[name](*arguments), sys.stdout, default=lambda value: value.tolist())
