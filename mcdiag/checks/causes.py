"""Which findings explain which, so that one cause gives one finding."""

from collections.abc import Iterable
from dataclasses import replace

from mcdiag.findings import TITLES, Finding, verdict_of

POOR_MIXING = {"slow-mixing", "too-short", "not-mixed", "heavy-tails"}
BY_THE_DENSITY = {"mode-weights", "wrong-target"}
OF_MODES = POOR_MIXING | BY_THE_DENSITY | {"drift", "low-bfmi", "multimodal", "periodic"}

EXPLAINS = {
    "suspect-layout": set(TITLES) - {"non-finite"},
    "duplicate-chains": {"not-mixed", "wrong-target"},
    "stuck": OF_MODES | {"constant"},
    "label-switching": OF_MODES | {"trapped", "rare-switching"},
    "trapped": OF_MODES | {"rare-switching"},
    "rare-switching": OF_MODES,
    "drift": POOR_MIXING | BY_THE_DENSITY | {"tree-depth", "low-bfmi", "multimodal"},
    "divergences": POOR_MIXING | {"low-bfmi", "wrong-target"},
    "tree-depth": {"slow-mixing", "not-mixed"},
    "low-bfmi": {"slow-mixing", "not-mixed"},
    "periodic": POOR_MIXING | BY_THE_DENSITY | {"multimodal", "duplicate-chains"},
    "slow-mixing": {"heavy-tails", "wrong-target"},
    "not-mixed": BY_THE_DENSITY,
}
# Trouble in the sampler itself reaches every scalar, whichever ones the finding names.
OF_THE_SAMPLER = {"divergences", "tree-depth", "low-bfmi", "wrong-target", "mode-weights"}
# A few divergences are no excuse for chains that disagree or crawl.
SERIOUS_SHARE = 0.005


def root_causes_first(findings: Iterable[Finding]) -> list[Finding]:
    """Fold each symptom into its cause, which takes on its severity."""
    order = list(TITLES)
    kept = sorted(findings, key=lambda found: (found.severity == "note", order.index(found.code)))
    for code in [found.code for found in kept]:
        cause = next((found for found in kept if found.code == code), None)
        symptoms = [found for found in kept if cause and _explains(cause, found)]
        if cause and symptoms:
            merged = _absorb(cause, symptoms)
            kept = [merged if found is cause else found for found in kept if found not in symptoms]
    return kept


def _explains(cause: Finding, symptom: Finding) -> bool:
    if cause is symptom or cause.severity == "note":
        return False
    serious = bool(cause.evidence.get("share", 1) >= SERIOUS_SHARE)
    if symptom.code == "stuck":
        # Where a sampler diverges it also rejects, and a stranded walker nearly always does.
        same_chains = set(symptom.chains) <= set(cause.chains)
        if cause.code == "divergences":
            return serious and (same_chains or not symptom.evidence.get("frozen", True))
        if cause.code in ("label-switching", "trapped") and symptom.evidence.get("discrete"):
            return True  # an indicator keeps the value that its chain's mode gives it
        return same_chains and "lp_below" in cause.evidence
    if symptom.code not in EXPLAINS.get(cause.code, ()):
        return False
    if cause.code in OF_THE_SAMPLER:
        return serious
    worst = set(symptom.scalars[:1]) - {"lp"}
    if symptom.evidence.get("along_a_direction") and symptom.involved & cause.involved:
        return True
    return symptom.code in OF_THE_SAMPLER or not cause.involved or worst <= cause.involved


def _absorb(cause: Finding, symptoms: list[Finding]) -> Finding:
    real = [found for found in symptoms if found.severity != "note"]
    codes = [code for found in real for code in (found.code, *found.symptoms)]
    message = cause.message
    if cause.code in OF_THE_SAMPLER:  # the user still needs to hear what it cost
        message += "".join(
            f" The ESS is as low as {found.evidence['ess']:,.0f} ({found.scalars[0]})."
            for found in real
            if found.code in ("slow-mixing", "too-short") and found.scalars
        )
    return replace(
        cause,
        message=message,
        severity="fail" if verdict_of([cause, *symptoms]) == "fail" else cause.severity,
        symptoms=tuple(dict.fromkeys([*cause.symptoms, *codes])),
    )
