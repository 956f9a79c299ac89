"""The public function that makes a scenario from a published test."""

from bayesdec_gui.model.scenario import Scenario

Number = float | str | None


def published(
    *,
    sensitivity: Number = None,
    specificity: Number = None,
    lr_positive: Number = None,
    lr_negative: Number = None,
    ill: Number = None,
    well: Number = None,
    tp: Number = None,
    fn: Number = None,
    fp: Number = None,
    tn: Number = None,
    pretest: Number = None,
    threshold: Number = None,
    miss_cost: Number = None,
    needless_cost: Number = None,
    price: Number = None,
) -> Scenario:
    """Make a scenario from a test's published accuracy, a pre-test probability, and a treatment threshold or costs.

    Each argument is a number, or a text such as "90%". State the test in one of the three ways.

    Parameters
    ----------
    sensitivity, specificity : float or str, optional
        The test, as two shares.
    lr_positive, lr_negative : float or str, optional
        The test, as the likelihood ratios of a positive and of a negative result.
    ill, well : int, optional
        How many patients with and without the condition either pair came from. Intervals need them.
    tp, fn, fp, tn : int, optional
        The test, as its true positives, false negatives, false positives and true negatives.
    pretest : float or str
        The probability of the condition before the test.
    threshold : float or str, optional
        The probability above which you would treat. Give this or the two costs: there is no default.
    miss_cost, needless_cost : float, optional
        What it costs to leave the condition untreated, and to treat a patient who does not have it.
    price : float, optional
        What the test costs, in the same units as those two.

    Returns
    -------
    Scenario
        Its classes are "ill" and "well", and its "test" is "positive" or "negative". `evaluate` gives the post-test
        probabilities and the test and treat thresholds, under ``post_test``.

    Raises
    ------
    ScenarioError
        If something is missing, out of range, or stated in two ways, or if no test could have these numbers.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = bd.published(sensitivity="90%", specificity="85%", pretest="50%", threshold="20%")
    >>> [round(each["probability"], 3) for each in bd.evaluate(test).to_dict()["post_test"]["results"]]
    [0.857, 0.105]
    """
    entries = dict(locals())
    from bayesdec_gui.editing.published import published_scenario

    return published_scenario(entries)
