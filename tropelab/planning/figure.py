"""The planner's figure. It stands apart from the report's, so that it needs no pandas."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tropelab.charts import SOFT, label, styled
from tropelab.planning.power import Question


@styled()
def power_figure(
    question: Question,
    items: list[int],
    most_participants: int,
    target: float,
    sought: str,
    source: str,
) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    sizes = np.linspace(2, max(most_participants, 10), 80)
    colours = colormaps["viridis"](np.linspace(0, 0.8, len(items)))
    for count, colour in zip(items[::-1], colours, strict=True):
        powers = [question.power(count, size) for size in sizes]
        axes.plot(sizes, powers, color=colour, label=f"{count} items")
    axes.axhline(target, color=SOFT, linestyle="--", linewidth=0.8)
    axes.set(xlabel="Usable participants", ylabel="Power", xlim=(0, sizes[-1]), ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    axes.set_title(f"{sought.capitalize()},\ngiven {label(source, 60)}")
    figure.legend(loc="outside right center", frameon=False)
    return figure
