"""Fits one mixed-effects model by REML. Only this module knows the `mixedlm` package."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from mixedlm.inference.ddf import satterthwaite_df
from mixedlm.models.control import LmerControl
from mixedlm.models.lmer_fit import lmer

from tropelab.analysis.stats.structure import Structure, Unanswerable


@dataclass(frozen=True)
class Fit:
    """Each system's difference from the first."""

    estimates: np.ndarray
    errors: np.ndarray
    df: np.ndarray
    singular: bool
    converged: bool


def fit(ratings: pd.DataFrame, systems: list[str], structure: Structure) -> Fit:
    # The package renames factor levels, and a user's names must not reach its formula parser.
    dummies = {f"s{k}": (ratings["system"] == s) * 1.0 for k, s in enumerate(systems) if k}
    data = pd.DataFrame({"rating": ratings["rating"], **dummies})
    fixed = " + ".join(dummies)
    terms = []
    for k, term in enumerate(structure):
        columns = [term.group, "system"] if term.cells else [term.group]
        data[f"g{k}"] = ratings.groupby(columns, observed=True).ngroup()
        terms.append(f"(1 + {fixed} | g{k})" if term.slopes else f"(1 | g{k})")
    control = LmerControl(check_conv=False, check_singular=False, check_nlev_gtreq_5="ignore")
    try:
        with warnings.catch_warnings(action="ignore"):
            model = lmer(" + ".join([f"rating ~ {fixed}", *terms]), data, control=control)
            df = satterthwaite_df(model).df
    except (RuntimeError, np.linalg.LinAlgError) as error:
        raise Unanswerable("the ratings vary too little for the model to be fitted") from error
    errors = np.sqrt(np.diag(model.vcov()))
    return Fit(model.beta[1:], errors[1:], df[1:], model.isSingular(), bool(model.converged))
