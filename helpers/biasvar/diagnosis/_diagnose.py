"""The steps of a diagnosis, in order."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from biasvar.diagnosis import _remedies, _segments, _terms, _warnings
from biasvar.diagnosis._candidates import in_time_order
from biasvar.diagnosis._dataset import column_names
from biasvar.diagnosis._evidence import Evidence, gather
from biasvar.diagnosis._gains import MORE_ROWS
from biasvar.diagnosis._leaks import leaks
from biasvar.diagnosis._metrics import Metric
from biasvar.diagnosis._result import Diagnosis
from biasvar.diagnosis._scorers import positive_class, scorer_of
from biasvar.diagnosis._scoring import Score, score_from
from biasvar.diagnosis._setup import Setup, set_up
from biasvar.diagnosis._watching import watched
from biasvar.resampling.checks import check_counts
from biasvar.tables import column_report, is_frame


def diagnose(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | str | None = None,
    time: ArrayLike | str | None = None,
    sample_weight: ArrayLike | str | None = None,
    loss: str | None = None,
    scoring: Any = None,
    pos_label: Any = None,
    segments: Sequence[Hashable] | str | None = None,
    fit_params: Mapping[str, Any] | None = None,
    fitted_elsewhere: bool = False,
    task: str = "auto",
    balanced: bool | None = None,
    standard: bool = False,
    rounds: int = 25,
    max_rows: int = 0,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Diagnosis:
    """Estimate a model's bias and variance, find where it errs, and test the usual remedies.

    Parameters
    ----------
    estimator : estimator, dict of estimators by name, path or None
        The advice is for the first. A path names a Python file that defines ``estimator``, and
        None stands for an unpruned tree.
    X, y
        The whole table. Your estimator gets it unchanged if it can take it, and encoded otherwise.
        The alternative models get only the columns that your estimator takes.
    groups, time : column name or array, optional
        Whole groups are held out. With ``time``, models predict only later rows.
    sample_weight : column name or array, optional
        Weights for the loss, the score, the segments and the fit of every model. A column that is
        given by its name is not used as a feature.
    loss : {"squared", "brier", "log", "zero_one", "poisson"}, optional
        The loss that is decomposed: by default ``"squared"`` in regression, ``"brier"`` for
        classifiers with probabilities, and ``"zero_one"`` for other classifiers.
    scoring : str or scorer, optional
        As for ``cross_val_score``. Remedies are chosen and measured by it; by default, by the loss.
    pos_label : label, optional
        The positive class for ``scoring``. By default it is 1 if that is a label, as in
        scikit-learn, and otherwise the rarer class.
    segments : list of column names, optional
        Report the error by these columns, instead of searching for segments with a high error.
    fit_params : dict, optional
        Passed to ``fit`` of your estimators. An argument with a value for each row is subset with
        the rows. Sample weights given here have the same effect as ``sample_weight``.
    fitted_elsewhere : bool
        States that the parts of the estimator that are already fitted, such as a
        ``FrozenEstimator``, have seen none of these rows. Otherwise such parts are refused.
    task : {"auto", "classification", "regression"}
        By default the estimator or the loss decides, and failing that the target's values.
    balanced : bool, optional
        Give every class the same weight in the loss. By default this is done only under 0-1 loss.
    standard : bool
        Also decompose the error of a tree, a random forest, a linear model and boosted trees.
    rounds : int
        About this many models are fitted to halves of the training rows, to estimate the variance.
    max_rows : int
        Use a random sample of this size. By default every row is used.
    seed, n_jobs
        A seed gives the same result with any number of processes.
    progress : bool, optional
        By default a progress bar appears after ten seconds, in a terminal or a notebook.

    Returns
    -------
    Diagnosis
        ``advice`` has the finding in words, and ``verdict`` and ``best`` have it for a program.
        ``remedies``, ``terms`` and ``segments`` hold the evidence, which ``plot()`` draws.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from biasvar import load_table
    >>> report = diagnose(DecisionTreeRegressor(), *load_table("concrete"), rounds=10)
    >>> report.verdict, report.dominant
    ('helps', 'variance')
    """
    check_counts(rounds=(rounds, 4))
    scorer, score_name = scorer_of(scoring) if scoring not in (None, "") else (None, None)
    with watched(progress) as (bar, heard):
        setup = set_up(
            estimator,
            X,
            y,
            groups=groups,
            time=time,
            sample_weight=sample_weight,
            loss=loss,
            task=task,
            balanced=balanced,
            fit_params=fit_params,
            fitted_elsewhere=fitted_elsewhere,
            max_rows=max_rows,
            seed=seed,
            n_jobs=n_jobs,
            bar=bar,
            is_scored=scorer is not None,
        )
        cv = setup.loss.cv
        columns = column_names(cv.table.frame, segments, "segments")
        if cv.table.classes is None and pos_label not in (None, ""):
            raise ValueError("a positive class was given, but the task is regression")
        positive, notes = None, list[str]()
        if cv.table.classes is not None:
            positive, notes = positive_class(scoring, cv.table.y, pos_label)
        metric: Metric = setup.loss
        if scorer is not None:
            metric = Score(cv, scorer, next(iter(setup.own.values())), positive)
            metric.check()
        evidence = gather(setup, metric, rounds, standard, bar)
    report = _conclude(setup, evidence, metric, columns)
    return replace(
        report,
        scoring=score_name,
        pos_label=positive,
        notes=(*report.notes, *notes),
        warnings=(*report.warnings, *heard),
    )


def _conclude(
    setup: Setup, evidence: Evidence, metric: Metric, columns: list[Hashable]
) -> Diagnosis:
    loss, cv, table = setup.loss, setup.loss.cv, setup.loss.cv.table
    name, components = next(iter(evidence.components.items()))
    found = _remedies.compare(metric, evidence)
    if isinstance(metric, Score):
        errors = found.comparison["error"]
        found.comparison["score"] = [score_from(metric.perfect, error) for error in errors]
    helping = found.remedies.loc[found.remedies["helps"], "change"]
    best = next(iter(helping.drop(MORE_ROWS, errors="ignore").items()), _remedies.UNCHANGED)
    advised = evidence.estimators.get(best, setup.own[name].for_table())
    lowest, leaking = _remedies.lowest_losses(components, evidence.tried), leaks(table, cv.seed)
    warnings = [*_warnings.in_columns(table), *_warnings.in_inputs(setup.own[name], table)]
    if isinstance(metric, Score) and table.weights is not None and not metric.is_weighted:
        warnings.append(
            "The scorer does not take sample weights, so the scores and the gains are unweighted."
        )
    warnings += _warnings.in_errors(name, components, lowest, loss.errors(evidence.constant))
    warnings += filter(None, (one.caveat() for one in evidence.components.values()))
    votes = None
    if table.classes is not None:
        votes = _terms.frame({n: one.votes() for n, one in evidence.components.items()}, "model")
    return Diagnosis(
        model=name,
        loss=loss.name,
        unit=loss.unit,
        verdict=found.verdict,
        remedies=found.remedies,
        terms=_terms.frame({n: one.terms() for n, one in evidence.components.items()}, "model"),
        headroom=_terms.headroom(components, lowest),
        segments=_segments.named(components, columns) if columns else _segments.found(components),
        leaks=tuple(leaking),
        notes=(*setup.notes, *evidence.notes, *found.notes),
        warnings=(*_warnings.of_leaks(leaking), *warnings),
        estimator=in_time_order(advised, table),
        comparison=found.comparison,
        curve=_terms.learning_curve(components, evidence.smaller),
        candidates=found.candidates,
        by_target=_terms.by_target(components),
        zero_one=votes,
        folds=tuple((table.source[train], table.source[test]) for train, test in cv.folds),
        settings=evidence.settings,
        lead=found.lead,
        scale=found.scale,
        by_period=_terms.by_period(components),
        rows=len(table.y),
        sampled_from=setup.sampled_from,
        columns=column_report(table.inputs) if is_frame(table.X) else None,
    )
