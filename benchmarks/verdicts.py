"""How often the verdict is right, beside `arviz.diagnose` (ArviZ 1.x), on simulated runs.

python -m benchmarks.verdicts [--runs 100] [--seed 0] [--only WORD ...] [--no-peer]
"""

import argparse
import warnings
import zlib
from collections import Counter

import numpy as np

import mcdiag
from benchmarks.scenarios import BROKEN, HEALTHY
from benchmarks.timing import header, row

PEER_RUNS = 3  # it takes 5 ms a scalar


def first_code(source):
    audit = mcdiag.audit(source)
    return "pass" if audit.verdict == "pass" else audit.findings[0].code


def arviz_flags(source):
    import arviz

    run = mcdiag.load(source).copy()
    run["posterior"] = run["posterior"].to_dataset().astype(float)  # it raises on booleans
    with warnings.catch_warnings(action="ignore"):
        return bool(arviz.diagnose(run, show_diagnostics=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()

    scenarios = [("pass", name, make) for name, make in HEALTHY.items()]
    scenarios += [(code, name, make) for (code, name), make in BROKEN.items()]
    rates = {"healthy": [], "broken": []}
    header("truth", "run", "flagged", "named", "ArviZ flagged", "other answers")
    for truth, name, make in scenarios:
        if not any(word in f"{truth} {name}" for word in args.only):
            continue
        rng = np.random.default_rng([args.seed, zlib.crc32(name.encode())])
        answers, peer = Counter(), []
        for run in range(args.runs):
            source = make(rng)
            answers[first_code(source)] += 1
            if run < PEER_RUNS and not args.no_peer:
                peer.append(arviz_flags(source))
        shares = [1 - answers["pass"] / args.runs, answers.pop(truth, 0) / args.runs]
        shares.append(np.mean(peer) if peer else np.nan)
        rates["healthy" if truth == "pass" else "broken"].append(shares)
        others = ", ".join(f"{code} {count}" for code, count in (+answers).items())
        row(truth, name, *(f"{share:.0%}" for share in shares), others)

    header("runs", "scenarios", "flagged", "right first answer", "ArviZ flagged")
    for kind, shares in rates.items():
        if shares:
            row(kind, len(shares), *(f"{share:.1%}" for share in np.mean(shares, axis=0)))


if __name__ == "__main__":
    main()
