"""Explore Gibbs sampling on two modes

Move the modes apart, correlate them or move the start, and watch the first chain's path, all four
chains' traces and the audit's verdict as the draws come in. It needs a window:
`python gallery/explorer.py`.
"""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.widgets import Slider

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

DRAWS, REACH, PATH_LENGTH, FRAMES_AN_AUDIT = 2000, 10, 30, 10
CHAIN_COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
VERDICT_COLORS = {"pass": "#17734a", "warn": "#8f5b00", "fail": "#b3132b"}
SLIDERS = {
    "mu": (0, 6, 2.5),
    "rho": (-0.98, 0.98, 0.3),
    "start x[0]": (-9, 9, -6),
    "start x[1]": (-9, 9, 7),
}


class Explorer:
    def __init__(self):
        self.figure = plt.figure("Gibbs explorer", (10, 6), layout="none")
        self.plane = self.figure.add_axes((0.08, 0.29, 0.39, 0.65))
        self.plane.set(title="The first chain's path", xlabel="x[0]", ylabel="x[1]", aspect="equal")
        self.plane.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH))
        (self.visited,) = self.plane.plot([], [], ".", color=CHAIN_COLORS[0], ms=3, alpha=0.3)
        (self.path,) = self.plane.plot([], [], color="black", linewidth=0.9, drawstyle="steps-post")
        (self.head,) = self.plane.plot([], [], "o", color="black")
        self.contours = None

        self.lanes = self.figure.subplots(
            4, sharex=True, gridspec_kw={"left": 0.56, "right": 0.97, "bottom": 0.42, "top": 0.94}
        )
        self.traces = []
        for chain, (lane, color) in enumerate(zip(self.lanes, CHAIN_COLORS, strict=True)):
            self.traces += lane.plot([], [], color=color, linewidth=0.6)
            lane.set(ylim=(-REACH, REACH), yticks=[-5, 5], ylabel=f"chain {chain}")
        self.lanes[0].set_title("Traces of x[0]")
        self.lanes[-1].set_xlabel("draw")
        self.verdict = self.figure.text(0.53, 0.3, "", fontsize=11, fontweight="bold", va="top")
        self.reason = self.figure.text(0.53, 0.25, "", fontsize=9, va="top", linespacing=1.4)

        self.sliders = {}
        for row, (name, (low, high, value)) in enumerate(SLIDERS.items()):
            place = self.figure.add_axes((0.11, 0.16 - 0.045 * row, 0.32, 0.03))
            self.sliders[name] = Slider(place, name, low, high, valinit=value, valfmt="%.2f")
            self.sliders[name].on_changed(self.restart)
        self.restart()

    def restart(self, _=None):
        """Redraw the target at once, and leave the sampling to the next frame."""
        mu, rho, *self.start = (slider.val for slider in self.sliders.values())
        self.target, self.draws = TwoModeMixture(mu, rho), None
        self.frame = self.shown = 0
        x, y = np.meshgrid(*[np.linspace(-REACH, REACH, 200)] * 2)
        lp = self.target(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
        if self.contours:
            self.contours.remove()
        levels = lp.max() - np.array([8, 4.5, 2, 0.5])
        self.contours = self.plane.contour(
            x, y, lp, levels, colors="grey", linewidths=0.7, linestyles="-"
        )

    def advance(self, _=None):
        """One frame: a single draw at first, and more as the run grows."""
        if self.draws is None:
            kernel = samplers.Gibbs(self.target)
            run = samplers.sample(kernel, start=[self.start] * 4, warmup=0, draws=DRAWS, seed=1)
            self.draws = run["posterior"]["x"].values
        if self.shown == DRAWS:
            return
        self.shown = min(self.shown + 1 + self.shown // 40, DRAWS)
        so_far = self.draws[:, : self.shown]
        self.visited.set_data(*so_far[0].T)
        self.path.set_data(*so_far[0, -PATH_LENGTH:].T)
        self.head.set_data(*so_far[0, -1:].T)
        for line, chain in zip(self.traces, so_far, strict=True):
            line.set_data(np.arange(self.shown), chain[:, 0])
        self.lanes[0].set_xlim(0, max(self.shown, 50))
        if self.frame % FRAMES_AN_AUDIT == 0 or self.shown == DRAWS:
            self.judge(so_far)
        self.frame += 1

    def judge(self, draws):
        audit = mcdiag.audit(
            draws, self.target, burn_in="auto", vectorized=True, max_evaluations=5000
        )
        title, reason = "No problem found", f"in {draws.shape[1]:,} draws a chain."
        if audit.verdict != "pass":
            title, reason = audit.findings[0].title, audit.findings[0].message
        self.verdict.set(
            text=f"{audit.verdict.upper()}  {title}", color=VERDICT_COLORS[audit.verdict]
        )
        self.reason.set_text(textwrap.fill(reason, 68, max_lines=7))


if __name__ == "__main__":
    explorer = Explorer()
    animation = FuncAnimation(
        explorer.figure, explorer.advance, interval=60, cache_frame_data=False
    )
    plt.show()
