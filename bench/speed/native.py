"""The course recipes on the native stack, on every core. Usage: native.py RECIPE DIRECTORY. Prints JSON."""
import html
import json
import os
import re
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

import cv2
import faiss
import numpy as np
import vlfeat
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

COLOURS = ["black", "brown", "red", "silver", "gold"]
GRID = [(10.0**c, 10.0**gamma) for c in range(-2, 4) for gamma in range(-2, 4)]
random = np.random.default_rng(1)
timings = []
warnings.simplefilter("ignore", FutureWarning)
cv2.setNumThreads(1)
faiss.omp_set_num_threads(1)


def time_stage(stage, function):
    start_time = time.perf_counter()
    result = function()
    timings.append({"stage": stage, "seconds": time.perf_counter() - start_time})
    return result


def map_in_parallel(function, inputs):
    threads = ThreadPoolExecutor(os.cpu_count(), initializer=faiss.omp_set_num_threads, initargs=[1])
    with threadpool_limits(1), threads:
        return list(threads.map(function, inputs))


def read_description(image):
    return html.unescape(Path(re.sub(r"img_([^/]+)\.jpg$", r"descr_\1.txt", str(image))).read_text()).lower()


def extract_descriptors(images, extract):
    read_and_extract = lambda image: extract(cv2.imread(str(image), cv2.IMREAD_GRAYSCALE))
    return time_stage("Describing images", lambda: map_in_parallel(read_and_extract, images))


def count_words(descriptors, sample_descriptors, word_count):
    model = faiss.Kmeans(128, word_count)
    time_stage("Finding visual words", lambda: model.train(sample_descriptors().astype(np.float32)))

    def compute_histogram(rows):
        return np.bincount(model.index.search(rows.astype(np.float32), 1)[1].ravel(), minlength=word_count)

    return time_stage("Counting words", lambda: np.stack(map_in_parallel(compute_histogram, descriptors)))


def fit_and_predict(model, features, images, labels, is_training):
    predicted = model.fit(features[is_training], labels[is_training]).predict(features[~is_training])
    return {"predictions": [{"path": path, "label": label} for path, label in zip(images[~is_training], predicted)]}


def run_scenes_bow(images):
    is_training = np.char.startswith(images, "train/")
    labels = np.array([image.split("/")[1] for image in images])
    descriptors = extract_descriptors(images, lambda grey: vlfeat.dense_sift(grey, 8, 4)[1])
    sample_descriptors = lambda: np.vstack(
        [random.permutation(rows)[:400] for rows in compress(descriptors, is_training)]
    )
    counts = count_words(descriptors, sample_descriptors, 200)
    svm = LinearSVC(C=5, dual=False, intercept_scaling=10)
    return time_stage("Training", lambda: fit_and_predict(svm, normalize(counts), images, labels, is_training))


def run_bags_bayes(images):
    labels, numbers = np.array([Path(image).stem.split("_")[2:] for image in images]).T
    is_training = numbers.astype(int) <= 500

    def extract_sift(grey):
        _, rows = cv2.SIFT_create().detectAndCompute(grey, None)
        return np.zeros((0, 128), np.float32) if rows is None else rows

    descriptors = extract_descriptors(images, extract_sift)
    sample_descriptors = lambda: random.permutation(np.vstack(list(compress(descriptors, is_training))))[:100_000]
    visual_counts = count_words(descriptors, sample_descriptors, 1000)

    def train():
        text = CountVectorizer(token_pattern=r"[a-z0-9]+").fit_transform(map(read_description, images))
        text_counts = text[:, np.ravel(text[is_training].sum(axis=0) >= 5)].toarray()
        features = np.hstack([visual_counts, text_counts])
        return fit_and_predict(MultinomialNB(fit_prior=False), features, images, labels, is_training)

    return time_stage("Training", train)


def run_colour_svm(images):
    def extract_features(image):
        pixels = cv2.imread(str(image), cv2.IMREAD_UNCHANGED)
        text = read_description(image)
        weak_labels = [bool(re.search(rf"\b{colour}\b", text)) for colour in COLOURS]
        if pixels.ndim < 3:
            return np.zeros(1000), weak_labels
        bins = cv2.calcHist([cv2.cvtColor(pixels, cv2.COLOR_BGR2HSV_FULL)], range(3), None, [10] * 3, [0, 256] * 3)
        return bins.ravel() / bins.sum(), weak_labels

    outputs = time_stage("Describing images", lambda: map_in_parallel(extract_features, images))
    features, weak_labels = map(np.array, zip(*outputs))
    is_training = weak_labels.sum(axis=1) == 1
    order = random.permutation(np.flatnonzero(is_training))
    validation_indices, training_indices = order[: round(0.3 * len(order))], order[round(0.3 * len(order)) :]

    def score_parameters(job_index):
        targets, (c, gamma) = weak_labels[:, job_index // len(GRID)], GRID[job_index % len(GRID)]
        svm = SVC(C=c, gamma=gamma).fit(features[training_indices], targets[training_indices])
        return svm.score(features[validation_indices], targets[validation_indices])

    def rank_images(colour, grid_index):
        svm = SVC(C=GRID[grid_index][0], gamma=GRID[grid_index][1], probability=True, random_state=1)
        svm.fit(features[is_training], weak_labels[is_training, colour])
        probabilities = svm.predict_proba(features[~is_training])[:, 1]
        return [{"path": path} for path in images[~is_training][np.argsort(-probabilities)]]

    def train():
        accuracies = map_in_parallel(score_parameters, range(len(COLOURS) * len(GRID)))
        grid_indices = np.reshape(accuracies, (len(COLOURS), -1)).argmax(axis=1)
        rankings = map_in_parallel(lambda pair: rank_images(*pair), enumerate(grid_indices))
        return {"rankings": dict(zip(COLOURS, rankings))}

    return time_stage("Training", train)


recipe, directory = sys.argv[1:]
os.chdir(directory)
image_paths = np.array(sorted(map(str, Path().rglob("*.jpg"))))
recipes = {"scenes-bow": run_scenes_bow, "bags-bayes": run_bags_bayes, "colour-svm": run_colour_svm}
results = recipes[recipe](image_paths)
json.dump({**results, "timings": timings}, sys.stdout)
