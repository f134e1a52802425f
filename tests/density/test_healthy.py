from mcdiag.checks import OF_THE_DENSITY
from mcdiag.findings import Finding, Skipped
from tests.density.runs import healthy, parts
from tests.density.runs.parts import each


def outcomes(make):
    evidence = parts.made(make).evidence(max_evaluations=20_000)
    return [outcome for check in OF_THE_DENSITY for outcome in check.run(evidence)]


@each(healthy.HEALTHY)
def test_the_checks_run_and_stay_quiet(make):
    found = outcomes(make)
    findings = [(o.code, o.severity) for o in found if isinstance(o, Finding)]
    assert findings == [("missed-mode", "note")]
    assert "wrong-target" not in [o.code for o in found]


@each(healthy.CURVED)
def test_a_curved_constraint_is_skipped_with_the_reason(make):
    skipped = {o.code: o.needs for o in outcomes(make) if isinstance(o, Skipped)}
    assert "curved surface" in skipped["missed-mode"]
    assert "curved surface" in skipped["wrong-target"]
