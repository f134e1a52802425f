"""`label-switching`: modes that are one fit under other labels, and that do not mix."""

import numpy as np

from mcdiag.checks.common import Outcomes, chains_text, finding
from mcdiag.checks.mode_facts import mode_lps, mode_scalars, poorly_weighed
from mcdiag.evidence import Evidence
from mcdiag.evidence.profiles import mode_profiles, profiles
from mcdiag.numerics.block import Block
from mcdiag.numerics.symmetry import Profile, Symmetry, changed, symmetry
from mcdiag.text import listed
from mcdiag.trace import Ints

MOST_CHAINS_COMPARED, MOST_UNDONE = 32, 64
LP_TOLERANCE = 0.5  # in sd of lp: relabelling leaves the density as it is


def check(evidence: Evidence) -> Outcomes:
    groups, moments = _labellings(evidence)
    if not moments:
        return
    judged = np.flatnonzero(
        evidence.moving[: evidence.trace.scalars] & ~evidence.scalars["discrete"]
    )
    first, *others = (profile.take(judged) for profile in moments)
    differing = [group for group, other in enumerate(others, 1) if changed(first, other).any()]
    symmetries = {g: found for g in differing if (found := symmetry(first, others[g - 1]))}
    if not differing or len(symmetries) < len(differing) or _lp_differs(evidence, groups):
        return
    involved = list(dict.fromkeys(np.concatenate([s.scalars for s in symmetries.values()])))
    if evidence.modes is None and len(involved) < 2:
        return

    labels = evidence.labels(judged[involved])
    before, after = _rhat_undone(evidence, groups, symmetries, judged, involved[:MOST_UNDONE])
    if after - 1 > (before - 1) / 2:
        return
    chains = evidence.trace.chain_ids[np.isin(groups, differing).any(axis=1)]
    inside = groups == differing[0]
    where = chains_text(evidence.trace.chain_ids[inside.any(axis=1)])
    where = where if inside[inside.any(axis=1)].mean() > 0.95 else f"parts of {where}"
    more = f" In all, {len(differing) + 1} labellings occur." if len(differing) > 1 else ""
    permutes = any(found.permutes for found in symmetries.values())
    described = [_describe(evidence, found, judged) for found in symmetries.values()]
    yield finding(
        "label-switching",
        "fail",
        f"In {where}, {listed(described[0], most=4)}.{more} R-hat is {before:.2f} as the draws "
        f"stand and {after:.2f} once that is undone. These modes are one fit under other "
        "labels, so the affected scalars' summaries average over labels and mean nothing.",
        (
            "Order the components in the model, or relabel the draws afterwards. "
            if permutes
            else "Fix the sign of one scalar in each group, in the model or in the draws. "
        )
        + "Quantities that do not depend on the labels can be used as they are. More draws will "
        "not help.",
        dict.fromkeys(labels + (mode_scalars(evidence) if evidence.modes else [])),
        chains,
        symmetry="permutation" if permutes else "sign flip",
        relabellings=[text[:10] for text in described],
        rhat=before,
        rhat_undone=after,
    )


def _labellings(evidence: Evidence) -> tuple[Ints, list[Profile]]:
    """Modes that do not mix; or, where overlap leaves no valley, chains that disagree."""
    trace, scalars = evidence.trace, evidence.scalars
    if modes := evidence.modes:
        return modes.assignment, evidence.once(mode_profiles) if poorly_weighed(evidence) else []
    chains = np.repeat(np.arange(trace.chains)[:, None], trace.draws, axis=1)
    apart = scalars["disagreement"][:, 0] > evidence.needed_surprise()
    if apart.sum() < 2 or not 2 <= trace.chains <= MOST_CHAINS_COMPARED:
        return chains, []
    return chains, profiles(
        evidence, chains, chains.size / np.fmax(scalars["time_within"][apart], 1).max()
    )


def _lp_differs(evidence: Evidence, groups: Ints) -> bool:
    if (lp := evidence.stored_lp) is None or not np.isfinite(lp).all():
        return False
    levels = np.array(mode_lps(lp, groups))
    return bool(np.ptp(levels) > max(1, LP_TOLERANCE * np.std(lp - levels[groups])))


def _rhat_undone(
    evidence: Evidence,
    groups: Ints,
    symmetries: dict[int, Symmetry],
    judged: Ints,
    shown: list[int],
) -> tuple[float, float]:
    stored = evidence.fetch(judged[shown])
    undone = stored.copy()
    for group, found in symmetries.items():
        kept = np.isin(found.scalars, shown)
        partners = evidence.fetch(judged[found.partners[kept]])[:, groups == group]
        for scalar, sign, offset, values in zip(
            found.scalars[kept], found.signs[kept], found.offsets[kept], partners, strict=True
        ):
            undone[shown.index(scalar), groups == group] = offset + sign * values
    return Block(stored).rhat().max(), Block(undone).rhat().max()


def _describe(evidence: Evidence, found: Symmetry, judged: Ints) -> list[str]:
    labels, phrases = evidence.trace.labels, []
    partner_of = dict(zip(found.scalars.tolist(), found.partners.tolist(), strict=True))
    for index in np.argsort(found.scalars):
        scalar, partner = found.scalars[index], found.partners[index]
        name, other = labels[judged[scalar]], labels[judged[partner]]
        if scalar == partner:
            phrases.append(f"{name} is {'one minus itself' if found.offsets[index] else 'negated'}")
        elif partner_of.get(partner) != scalar:
            phrases.append(f"{other} stands for {name}")
        elif scalar < partner:
            phrases.append(f"{name} and {other} are swapped")
    return phrases
