import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from statsmodels.stats.proportion import proportions_ztest, samplesize_proportions_2indep_onetail

from useevents.errors import UserError
from useevents.training.evaluation.judgement_statistics import compare, holm, judgements_needed, share

MODEL = dict(zip("abcdef", [(19, 20), (4, 15), (25, 25), (6, 18), (11, 12), (7, 10)], strict=True))
BASELINE = dict(zip("abcdeg", [(5, 20), (12, 15), (9, 25), (16, 18), (4, 12), (9, 10)], strict=True))
tallies = st.dictionaries(
    st.sampled_from("abcdefgh"),
    st.tuples(st.integers(0, 30), st.integers(0, 30)).filter(any).map(lambda pair: (pair[0], sum(pair))),
    min_size=2,
)


def one_each(yes, count):
    return {f"{yes}/{number}": (number < yes, 1) for number in range(count)}


def clustered_fit(*models):
    """statsmodels' regression of single judgements on their model, clustered by worker."""
    marks, second, workers = zip(
        *(
            (float(number < yes), at, ord(worker))
            for at, model in enumerate(models)
            for worker, (yes, made) in model.items()
            for number in range(made)
        ),
        strict=True,
    )
    design = np.column_stack([np.ones(len(marks)), second])[:, : len(models)]
    return sm.OLS(marks, design).fit(cov_type="cluster", cov_kwds={"groups": np.array(workers)}, use_t=True)


@pytest.mark.parametrize("yes", [0, 4, 57, 72, 100])
def test_without_repeat_workers_the_interval_is_scipys_exact_one(yes):
    assert share(one_each(yes, 100)).interval == pytest.approx(stats.binomtest(yes, 100).proportion_ci())


def test_repeat_workers_count_for_what_statsmodels_error_says_they_are_worth():
    worth = 0.72 * 0.28 / clustered_fit(MODEL).bse[0] ** 2 * 100 / 99
    worth *= (stats.t.ppf(0.975, 99) / stats.t.ppf(0.975, 5)) ** 2
    expected = sm.stats.proportion_confint(0.72 * worth, worth, method="beta")
    assert share(MODEL).interval == pytest.approx(expected)
    assert worth < 10


def test_the_test_is_statsmodels_clustered_regression():
    fit, (gap, p) = clustered_fit(BASELINE, MODEL), compare(MODEL, BASELINE)
    assert (gap.value, p, *gap.interval) == pytest.approx((fit.params[1], fit.pvalues[1], *fit.conf_int()[1]))


def test_on_the_papers_counts_it_is_the_two_proportion_test():
    z, _ = proportions_ztest([72, 57], [100, 100])
    assert compare(one_each(72, 100), one_each(57, 100)).p == pytest.approx(2 * stats.t.sf(z, 199))


def test_one_worker_gives_no_interval_and_no_test():
    assert share({"a": (7, 10)}).interval is None
    assert compare({"a": (10, 10)}, BASELINE).p is None


@given(tallies, tallies)
def test_any_counts_give_an_interval_that_agrees_with_the_test(model, baseline):
    found, (gap, p) = share(model), compare(model, baseline)
    assert 0 <= found.interval[0] <= found.value <= found.interval[1] <= 1
    assert gap.interval[0] < gap.interval[1]
    assert (p < 0.05) == (not gap.interval[0] <= 0 <= gap.interval[1])
    assert compare(baseline, model).p == pytest.approx(p)


def test_holm_adjusts_each_p_value_in_its_place():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []


def simulated(random, sizes, shares, strictness=0.0, taste=0.0):
    harsh = random.normal(0, strictness, len(sizes))
    for value in shares:
        chances = special.expit(special.logit(value) + harsh + random.normal(0, taste, len(sizes)))
        yield dict(enumerate(zip(random.binomial(sizes, chances), sizes, strict=True)))


def test_workers_with_tastes_of_their_own_raise_few_false_alarms():
    random, sizes = np.random.default_rng(0), [12, 12, 10, 8, 8, 6, 6, 6, 4, 4, 4, 4, 4, 3, 3, 2, 2, 1, 1]
    trials = [list(simulated(random, sizes, (0.5, 0.5), strictness=1, taste=1)) for _ in range(1000)]
    assert np.mean([compare(*trial).p < 0.05 for trial in trials]) < 0.06
    assert np.mean([low <= 0.5 <= high for low, high in (share(one).interval for one, _ in trials)]) > 0.93
    pooled = [np.array([np.sum(list(one.values()), axis=0) for one in trial]).T for trial in trials]
    assert np.mean([proportions_ztest(*counts)[1] < 0.05 for counts in pooled]) > 0.09


@pytest.mark.parametrize("models", [2, 5])
def test_with_many_workers_the_plan_is_statsmodels(models):
    expected = samplesize_proportions_2indep_onetail(0.15, 0.57, 0.8, alpha=0.05 / (models - 1))
    assert judgements_needed(0.57, 0.15, power=0.8, models=models, workers=10**6) == math.ceil(expected)


def test_a_study_of_the_planned_size_has_about_the_planned_power():
    each, random = judgements_needed(0.57, 0.15, power=0.8, models=2, workers=30), np.random.default_rng(0)
    sizes = [len(part) for part in np.array_split(range(each), 30)]
    found = [compare(*simulated(random, sizes, (0.72, 0.57))).p < 0.05 for _ in range(1000)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.05)
    assert judgements_needed(0.57, 0.15, power=0.8, models=2, workers=30, correlation=0.05) > each


@pytest.mark.parametrize(
    ("difference", "correlation", "cause"),
    [(15, 0, "between 0 and 1"), (0, 0, "not 0"), (math.nan, 0, "between"), (0.15, 0.5, "Plan for more")],
)
def test_an_impossible_plan_is_refused(difference, correlation, cause):
    with pytest.raises(UserError, match=cause):
        judgements_needed(0.57, difference, power=0.8, models=2, workers=30, correlation=correlation)
