"""Figures of ratings on a continuous scale, and of what the model leaves unexplained."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtri

from tropelab.charts import SOFT, TEAL, WIDTH, labels, styled
from tropelab.tables.ratings.scale import Scale


@styled()
def distributions_figure(ratings: pd.DataFrame, systems: list[str], scale: Scale) -> Figure:
    across = min(len(systems), 4)
    down = math.ceil(len(systems) / across)
    figure = Figure((WIDTH, 0.5 + 1.6 * down), layout="constrained")
    grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).flatten()
    # Centred on the ends of the scale, where people pile their ratings, and on whole points.
    steps = int(span) if (span := scale.high - scale.low) < 20 and span % 1 == 0 else 20
    edges = scale.low + (np.arange(steps + 2) - 0.5) * span / steps
    by_system = ratings.groupby("system", observed=True)["rating"]
    for axes, system, name in zip(grid, systems, labels(systems, 84 // across), strict=False):
        values = by_system.get_group(system)
        axes.stairs(np.histogram(values, edges)[0] / len(values), edges, fill=True, color=TEAL)
        axes.set_title(f"{name}: {values.mean():.1f}", size=9)
        axes.tick_params(labelbottom=True)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    for axes in grid[len(systems) :]:
        axes.set_visible(False)
    return figure


@styled()
def residuals_figure(residuals: np.ndarray) -> Figure:
    figure = Figure((WIDTH, 2.6), layout="constrained")
    histogram, quantiles = figure.subplots(1, 2)
    histogram.stairs(*np.histogram(residuals, 40), fill=True, color=TEAL)
    histogram.set(xlabel="Residual", ylabel="Ratings")
    shares = (np.arange(count := min(len(residuals), 150)) + 0.5) / count
    normal = ndtri(shares) * residuals.std()
    quantiles.plot(normal, normal, color=SOFT, linewidth=0.8)
    quantiles.plot(normal, np.quantile(residuals, shares), ".", color=TEAL, markersize=4)
    quantiles.set(xlabel="Quantile if they were normal", ylabel="Quantile of the residuals")
    return figure
