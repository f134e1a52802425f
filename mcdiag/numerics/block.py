"""The standard statistics of a block of scalars, as R's posterior defines them."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from mcdiag.numerics import layout, pareto, ranks
from mcdiag.numerics.indicators import indicator_mixing
from mcdiag.numerics.layout import split
from mcdiag.numerics.mixing import Mixing, autocovariance, mixing
from mcdiag.trace import Bools, Floats, Ints

Value = TypeVar("Value")

TAILS = (0.05, 0.95)
ONE_SIGMA = (0.1586553, 0.8413447)


class shared(Generic[Value]):
    """`cached_property` without Python 3.11's lock, which would let one thread work at a time."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value


class Block:
    """Draws as (scalar, chain, draw). Steps that statistics share are taken once, when needed.

    A scalar with a NaN or infinite draw is treated as a constant, whose diagnostics are all NaN.
    """

    def __init__(self, draws: Floats) -> None:
        draws = np.require(draws, np.float64, ["C", "A", "W"])
        self.scalars, self.chains, self.length = draws.shape
        self.total = self.chains * self.length
        self.low, self.high = draws.min(axis=(1, 2)), draws.max(axis=(1, 2))
        self.finite: Bools = np.isfinite(self.low) & np.isfinite(self.high)
        if not self.finite.all():
            draws = np.where(self.finite[:, None, None], draws, 0.0)
            self.low[~self.finite] = self.high[~self.finite] = 0
        self.draws, self.rows = draws, draws.reshape(self.scalars, self.total)
        self.units = layout.units_of(np.maximum(-self.low, self.high))
        self._indicators: dict[float, Mixing] = {}

    # Transforms.

    @shared
    def _centring(self) -> tuple[Floats, Floats]:
        centred, means = np.empty_like(self.rows), np.empty(self.scalars)
        layout.centre(self.rows, self.units, centred, means)
        return centred.reshape(self.draws.shape), means

    @property
    def centred(self) -> Floats:
        """The draws less their mean, in `units`."""
        return self._centring[0]

    @shared
    def squares(self) -> Floats:
        return np.square(self.centred)

    @shared
    def halves(self) -> Floats:
        return split(self.draws)

    @shared
    def order(self) -> ranks.Sorted:
        """The order of the draws that splitting keeps."""
        kept = self.halves.reshape(self.scalars, self.chains * (self.length // 2 * 2))
        return ranks.sort(kept, self.low, self.high, self.units)

    @shared
    def ascending(self) -> Floats:
        return np.sort(self.rows) if self.length % 2 else self.order.values

    def scored(self, table: Floats, order: ranks.Sorted | None = None) -> Floats:
        """Split chains with each draw replaced by its rank's entry in `table`."""
        scores = ranks.scores(order or self.order, table)
        return scores.reshape(self.scalars, 2 * self.chains, self.length // 2)

    @shared
    def normal_scores(self) -> Floats:
        return self.scored(ranks.normal_table(self.order.values.shape[1]))

    @shared
    def folded_scores(self) -> Floats:
        folded = ranks.fold(self.order, ranks.quantile(self.ascending, 0.5))
        return self.scored(ranks.normal_table(folded.values.shape[1]), folded)

    @shared
    def bulk(self) -> Mixing:
        return mixing(self.normal_scores)

    @shared
    def folded(self) -> Mixing:
        return mixing(self.folded_scores)

    def below(self, p: float) -> Mixing:
        """The mixing of the indicator that a draw is at most the p-quantile."""
        if p not in self._indicators:
            limit = ranks.quantile(self.ascending, p if p < 1 else 1 - 0.5 / self.total)
            self._indicators[p] = indicator_mixing(self.halves, limit)
        return self._indicators[p]

    # Estimates.

    def mean(self) -> Floats:
        return np.where(self.finite, self._centring[1], np.nan)

    @shared
    def _mean_square(self) -> Floats:
        return np.where(self.finite, np.einsum("ijk->i", self.squares) / self.total, np.nan)

    def sd(self) -> Floats:
        bessel = self.total / (self.total - 1) if self.total > 1 else np.nan
        return np.sqrt(self._mean_square * bessel) * self.units

    def quantile(self, p: float) -> Floats:
        return np.where(self.finite, ranks.quantile(self.ascending, p), np.nan)

    # Diagnostics.

    def rhat(self) -> Floats:
        """R-hat needs no autocorrelations, but shares the moments of those already taken."""
        bulk = vars(self).get("bulk") or mixing(self.normal_scores, times=False)
        folded = vars(self).get("folded") or mixing(self.folded_scores, times=False)
        return np.fmax(bulk.rhat, folded.rhat)

    def rhat_basic(self) -> Floats:
        return mixing(split(self.centred), times=False).rhat

    def rhat_nested(self, superchains: Ints) -> Floats:
        """Margossian et al. (2024); `superchains` has a row of chain numbers for each."""
        nested = self.centred[:, superchains]
        means = nested.mean(axis=3)
        within = (_variance(nested).mean(axis=2) + _variance(means)).mean(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt(1 + _variance(means.mean(axis=2)) / within)

    def ess_bulk(self) -> Floats:
        return self.bulk.ess

    def ess_tail(self) -> Floats:
        ess: Floats = np.fmin(*(self.ess_quantile(p) for p in TAILS))
        return np.where(np.isnan(ess), self.ess_bulk(), ess) if np.isnan(ess).any() else ess

    def ess_quantile(self, p: float) -> Floats:
        return self.below(p).ess

    def ess_mean(self) -> Floats:
        return mixing(split(self.centred)).ess

    def ess_sd(self) -> Floats:
        return mixing(split(self.squares)).ess

    def mcse_mean(self) -> Floats:
        return self.sd() / np.sqrt(self.ess_mean())

    def mcse_sd(self) -> Floats:
        """By the delta method, from the variance of the squared deviations."""
        fourth = np.einsum("ijk,ijk->i", self.squares, self.squares) / self.total
        variance = np.maximum(fourth - self._mean_square**2, 0) / self.ess_sd()
        mcse: Floats = np.sqrt(variance / (4 * self._mean_square)) * self.units
        return mcse

    def mcse_quantile(self, p: float) -> Floats:
        """Half the distance between the draws at the ends of a one-sigma interval for the rank."""
        from scipy.special import betaincinv

        ess = self.ess_quantile(p)
        ends = np.nan_to_num(betaincinv(ess * p + 1, ess * (1 - p) + 1, np.c_[list(ONE_SIGMA)]))
        places = np.array([np.floor(ends[0] * self.total), np.ceil(ends[1] * self.total)])
        lower, upper = self.ascending[np.arange(self.scalars), places.clip(1).astype(int) - 1]
        return np.where(np.isnan(ess), np.nan, upper / 2 - lower / 2)

    def pareto_khat(self) -> Floats:
        lengths = pareto.tail_lengths(self.total, self.ess_tail())
        khat: Floats = np.fmax(*pareto.tail_shapes(self.ascending, self.units, lengths).T)
        return khat

    def autocorrelation(self) -> Floats:
        """(scalar, chain, lag)."""
        covariances = autocovariance(self.centred)
        with np.errstate(invalid="ignore"):
            return covariances / covariances[..., :1]

    def bfmi(self) -> Floats:
        """(scalar, chain), of draws that are energies (Betancourt 2016)."""
        jumps, deviations = np.diff(self.centred), self.centred - self.centred[..., :1]
        deviations -= deviations.mean(axis=2, keepdims=True)
        with np.errstate(invalid="ignore"):
            fraction: Floats = np.vecdot(jumps, jumps) / np.vecdot(deviations, deviations)
        return fraction

    def summary(self, quantiles: dict[str, float]) -> dict[str, Floats]:
        return {
            "mean": self.mean(),
            "sd": self.sd(),
            **{name: self.quantile(p) for name, p in quantiles.items()},
            "mcse_mean": self.mcse_mean(),
            "mcse_sd": self.mcse_sd(),
            "ess_bulk": self.ess_bulk(),
            "ess_tail": self.ess_tail(),
            "rhat": self.rhat(),
        }


def _variance(values: Floats) -> Floats:
    """The sample variance along the last axis: exactly 0 for a constant or a single value."""
    variance: Floats = (values - values[..., :1]).var(axis=-1, ddof=min(1, values.shape[-1] - 1))
    return variance
