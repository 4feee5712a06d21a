"""Reference values for the comparison of two runs."""
import numpy as np
import scipy.stats
import sklearn.metrics
import statsmodels.api
from statsmodels.stats.contingency_tables import mcnemar


def compute_mcnemar_p_values(counts):
    return [mcnemar([[0, wins], [losses, 0]], exact=True).pvalue for wins, losses in counts]


def compute_cluster_intervals(samples):
    """The weighted mean of the changes with a cluster-robust variance, after adding a win and a loss as groups of their own."""
    intervals = []
    for sample in samples:
        groups, weights = np.array(sample["groups"]), np.array(sample["weights"])
        group_weights = np.bincount(groups, weights)
        added_weight = group_weights @ group_weights / group_weights.sum()
        changes = np.append(sample["changes"], [1.0, -1.0])
        model = statsmodels.api.WLS(changes, np.ones(len(changes)), np.append(weights, [added_weight] * 2))
        options = {"groups": np.append(groups, groups.max() + [1, 2]), "use_correction": False}
        intervals.append(model.fit(cov_type="cluster", cov_kwds=options, use_t=False).conf_int()[0])
    return intervals


def compute_sign_flip_p_values(samples):
    """The permutation test that swaps the two classifiers within whole groups."""
    options = {"permutation_type": "samples", "n_resamples": 49_999, "batch": 5000, "rng": 1}
    totals = [np.bincount(sample["groups"], np.multiply(sample["changes"], sample["weights"])) for sample in samples]
    return [scipy.stats.permutation_test([total[total != 0]], np.sum, **options).pvalue for total in totals]


def bootstrap_average_precision(groups, relevance, before, after):
    """The change in mean average precision over the columns, with a percentile interval from resampled groups."""
    groups, relevance = np.array(groups), np.array(relevance)

    def compute_difference(drawn_groups):
        weights = np.bincount(drawn_groups, minlength=groups.max() + 1)[groups]
        first, second = (
            sklearn.metrics.average_precision_score(relevance, scores, sample_weight=weights) for scores in (before, after)
        )
        return second - first

    all_groups = np.unique(groups)
    result = scipy.stats.bootstrap([all_groups], compute_difference, n_resamples=2000, method="percentile", rng=1)
    return {"difference": compute_difference(all_groups), "interval": list(result.confidence_interval)}


def compute_macro_f1(problems):
    return [sklearn.metrics.f1_score(labels, predictions, average="macro") for labels, predictions in problems]


def compute_precision_recall_curve(relevance):
    """Of a ranking, best first: the highest precision at each recall above 0."""
    precisions, recalls, _ = sklearn.metrics.precision_recall_curve(relevance, -np.arange(len(relevance)))
    return [precisions[recalls == recall].max() for recall in np.unique(recalls)[1:]]
