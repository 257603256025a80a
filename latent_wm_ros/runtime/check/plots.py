"""The findings' plots, as SVG files."""

import io
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .findings import Bars, Curves, Histograms

_COLOURS = ('#2666b2', '#8a919c', '#c98a2b')
_INK = '#4a515c'
_STYLE: dict[Any, Any] = {
    'font.size': 9,
    'axes.spines.top': False,
    'axes.spines.right': False,
    'legend.frameon': False,
    **dict.fromkeys(['text.color', 'axes.labelcolor', 'xtick.color', 'ytick.color'], _INK),
    'axes.edgecolor': '#b9bfc9',
}


def svg_of(plot: Curves | Histograms | Bars) -> bytes:
    """Draw one, without pyplot, and so without a screen."""
    with rc_context(_STYLE):
        figure = Figure((4.6, 2.3), layout='constrained')
        axes = figure.subplots()
        match plot:
            case Curves():
                _curves(axes, plot)
            case Histograms():
                _histograms(axes, plot)
            case Bars():
                _bars(axes, plot)
        axes.set_xlabel(plot.x_label)
        figure.savefig(file := io.BytesIO(), format='svg')
    return file.getvalue()


def _curves(axes: Axes, plot: Curves) -> None:
    for (name, values), colour in zip(plot.series.items(), _COLOURS, strict=False):
        style = 'o-' if colour == _COLOURS[0] else '.--'
        axes.plot(
            range(1, len(values) + 1), values, style, color=colour, label=name, clip_on=False
        )
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    axes.set_ylabel(plot.y_label)
    _legend(axes)


def _histograms(axes: Axes, plot: Histograms) -> None:
    end = max(np.quantile(np.concatenate([*plot.series.values()]), 0.99), 2 * plot.limit[1])
    bins = np.linspace(0, end, 41).tolist()
    for (name, values), colour in zip(plot.series.items(), _COLOURS, strict=False):
        percent = np.full(len(values), 100 / len(values))
        axes.hist(values.clip(max=end), bins, weights=percent, color=colour, alpha=0.8, label=name)
    axes.set_ylabel('Pairs, %')
    _limit(axes, *plot.limit)
    _legend(axes)


def _bars(axes: Axes, plot: Bars) -> None:
    names, amounts = list(plot.amounts), list(plot.amounts.values())
    bars = axes.barh(names, amounts, 0.6, color=[_COLOURS[0]] + [_COLOURS[1]] * (len(names) - 1))
    axes.bar_label(bars, [f'{amount:.1f}{plot.unit}' for amount in amounts], padding=4)
    axes.invert_yaxis()
    axes.tick_params(left=False)
    axes.set_xlim(0, 1.2 * max(*amounts, plot.limit[1] if plot.limit else 100))
    if plot.limit:
        _limit(axes, *plot.limit)
    else:
        axes.set_xticks(range(0, 101, 25))


def _limit(axes: Axes, name: str, place: float) -> None:
    axes.axvline(place, color=_INK, linestyle=':')
    axes.text(place, 0.98, f' {name}', transform=axes.get_xaxis_transform(), va='top')


def _legend(axes: Axes) -> None:
    axes.legend(loc='lower left', bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, columnspacing=1)
