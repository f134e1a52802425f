"""An axis for a scalar's values, whatever their size, offset or tails."""

import math
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from mcdiag.trace import Floats

MOST_LEVELS = 16  # distinct values that get a bar each
FAR_TAILS = 12  # times the central 90% of the draws
SAMPLE = 20_000


class Ruler:
    """Maps values to places on an axis. For ordinary draws, a place is the value itself.

    A large common offset is taken off, an extreme size is divided out, and tails that would
    flatten everything else are compressed. The axis label says which.
    """

    def __init__(self, values: Floats, *, compress: bool = True, log: bool = False) -> None:
        finite = values[np.isfinite(values)]
        finite = finite if len(finite) else np.zeros(1)
        low, high = float(finite.min()), float(finite.max())
        self.offset, self.unit = _offset_and_unit(low, high)
        self.log, self.centre, self.width = False, 0.0, 0.0

        # An odd stride, so that a chain that alternates shows both of its sides.
        sample = np.sort(finite[:: len(finite) // SAMPLE | 1])
        levels = np.unique(sample)
        if len(levels) <= MOST_LEVELS:
            levels = np.union1d(levels, finite[~np.isin(finite, levels)])
        self.levels = levels if len(levels) <= MOST_LEVELS else None
        if self.levels is None:
            q05, q25, q50, q75, q95 = np.quantile(self(sample), [0.05, 0.25, 0.5, 0.75, 0.95])
            span = float(np.ptp(self(np.array([low, high]))))
            far = compress and span > FAR_TAILS * min(q95 - q05, 4 * (q75 - q25)) > 0
            skewed = low > 0 and not self.offset and q95 > 8 * q05 and q95 - q50 > 2 * (q50 - q05)
            if skewed and (log or far):
                self.log = True
            elif far:
                self.centre, self.width = q50, max(q75 - q25, span * 1e-300)

        low, high = self(np.array([low, high]))
        margin = (0.05 if self.levels is None else 0.2) * (high - low) or max(abs(low) / 2, 0.5)
        self.limits = (low - margin, high + margin)

    def __call__(self, values: Floats) -> Floats:
        """The places of these values; NaN for those that are not finite."""
        shown = np.where(np.isfinite(values), values - self.offset, np.nan) / self.unit
        return self._bend(shown)

    def label(self, what: str = "value") -> str:
        if self.offset:
            what = f"{what} {'−+'[self.offset < 0]} {_short(abs(self.offset), 17)}"
        if self.log or self.width:
            return f"{what}\n{'log scale' if self.log else 'tails compressed'}"
        return what if self.unit == 1 else f"{what}\nin units of {_short(self.unit)}"

    def mark(self, axes: Axes, direction: str, most: int = 4) -> None:
        """Set the limits and ticks of the "x" or "y" axis."""
        axis = getattr(axes, f"{direction}axis")
        getattr(axes, f"set_{direction}lim")(self.limits)
        if self.log or self.width:
            ticks = self._round_values(most + 1)
            axis.set_ticks(self._bend(ticks), [_short(tick * self.unit) for tick in ticks])
        elif self.levels is not None and len(self.levels) <= 2:
            axis.set_ticks(ticks := self(self.levels), [_short(tick, 5) for tick in ticks])
        else:
            whole = self.levels is not None and not (self(self.levels) % 1).any()
            axis.set_major_locator(
                ticker.MaxNLocator(
                    most, integer=whole, steps=[1, 2, 5, 10], min_n_ticks=min(most - 1, 3)
                )
            )

    def _bend(self, shown: Any) -> Floats:
        if self.log:
            shown = np.log(np.where(shown > 0, shown, np.nan))
        return np.asarray(np.arcsinh((shown - self.centre) / self.width) if self.width else shown)

    def _round_values(self, most: int) -> Floats:
        """Round values at about even steps along a bent axis."""
        step = (self.limits[1] - self.limits[0]) / most
        if self.log:
            decades = (self.limits[1] - self.limits[0]) / math.log(10)
            within = (1,) if decades > 2.8 else (1, 3) if decades > 1.6 else (1, 2, 5)
            ends = np.exp(np.clip(self.limits, -700, 700))
            ticks = np.asarray(ticker.LogLocator(subs=within, numticks=most).tick_values(*ends))
        else:
            places = step * np.arange(-most, most + 1)
            places = places[(self.limits[0] < places) & (places < self.limits[1])]
            values, room = self.centre + self.width * np.sinh(places), self.width * np.cosh(places)
            ticks = np.unique(list(map(_rounded, values, room * min(step, 1))))
        bent = self._bend(ticks)
        return np.asarray(ticks[(self.limits[0] <= bent) & (bent <= self.limits[1])])


def _offset_and_unit(low: float, high: float) -> tuple[float, float]:
    size, half_span, offset = max(-low, high), high / 2 - low / 2, 0.0
    if 0 < half_span < 1e-4 * size:
        offset = _rounded(low / 2 + high / 2, min(40 * half_span, size))
        size = max(offset - low, high - offset)
    if size == 0 or 1e-2 <= size < 1e5:
        return offset, 1.0
    return offset, 10.0 ** max(math.floor(math.log10(size)), -323)


def _rounded(value: float, room: float) -> float:
    """With as few digits as keep it within about half of `room`."""
    return round(float(value), -math.floor(math.log10(max(room, 5e-324))))


def _short(value: float, digits: int = 4) -> str:
    if value and not 1e-3 <= abs(value) < 1e5:
        text = np.format_float_scientific(value, digits, trim="-", exp_digits=1).replace("+", "")
    else:
        text = np.format_float_positional(value + 0, digits, fractional=False, trim="-")
    return text.replace("-", "−")
