"""Small runs written as each program writes them, and read back as plain arrays."""

import json

import numpy as np

import mcdiag
from mcdiag.trace import Trace

LABELS = ["mu", "b[1]", "b[2]"]
STAN_STATS = "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__"
STAN_FOOTER = "# \n#  Elapsed Time: 0.01 seconds (Warm-up)\n# \n"


def draws(chains=2, length=12, seed=0):
    """(chain, draw, scalar), each value with eight significant digits."""
    rng = np.random.default_rng(seed)
    digits = 10 * rng.integers(10**6, 10**7, (chains, length, len(LABELS))) + 7
    return rng.choice([-1, 1], digits.shape) * digits / 1e7


def joined(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def stan_head(names="mu,b.1,b.2", stats=STAN_STATS, **given):
    settings = {"stan_version_major": 2, "stan_version_minor": 36, "model": "m_model"}
    settings |= {"method": "sample (Default)", "num_warmup": 4, "save_warmup": "false"}
    settings |= {"thin": 1, "max_depth": 8, **given}
    comments = "".join(f"#   {key} = {value}\n" for key, value in settings.items())
    return f"{comments}{stats},{names}\n"


def stan_rows(chain):
    return joined([-7.5 - n, 0.9, 0.5, 3, 7, int(n == 1), 9.25, *r] for n, r in enumerate(chain))


def stan(x):
    marker = "# Adaptation terminated\n# Step size = 0.5\n"
    texts = [stan_head() + marker + stan_rows(chain) + STAN_FOOTER for chain in x]
    return {f"out_{number}.csv": text for number, text in enumerate(texts, 1)}


def beast(x):
    head = "# BEAST v1.10.4\n" + joined([["state", "joint", *LABELS]], "\t")
    rows = [joined(([100 * n, -5.5 - n, *r] for n, r in enumerate(chain)), "\t") for chain in x]
    return {f"run{number}.log": head + text for number, text in enumerate(rows, 1)}


def coda(x):
    length = x.shape[1]
    index = [[name, length * at + 1, length * (at + 1)] for at, name in enumerate(LABELS)]
    files = {
        f"CODAchain{number}.txt": joined(
            ([1001 + n, value] for column in chain.T for n, value in enumerate(column)), "  "
        )
        for number, chain in enumerate(x, 1)
    }
    return files | {"CODAindex.txt": joined(index, " ")}


def cobaya(x):
    head = f"#  weight  minuslogpost  {'  '.join(LABELS)}\n"
    rows = [joined((["", 1, 5.5 + n, *r] for n, r in enumerate(chain)), "   ") for chain in x]
    return {f"root.{number}.txt": head + text for number, text in enumerate(rows, 1)}


def wide(x):
    rows = [[c + 1, n + 1, *row] for c, chain in enumerate(x) for n, row in enumerate(chain)]
    return {"draws.csv": joined([["chain", "iteration", *LABELS], *rows])}


def long(x):
    rows = [[n + 1, c + 1, LABELS[at], value] for (c, n, at), value in np.ndenumerate(x)]
    return {"long.csv": joined([["Iteration", "Chain", "Parameter", "value"], *rows])}


def posteriordb(x):
    chains = [dict(zip(LABELS, chain.T.tolist(), strict=True)) for chain in x]
    return {"draws.json": json.dumps(chains, indent=0) + "\n"}


DELIMITED = [stan, beast, coda, cobaya, wide, long]


def save(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name for name in files]


def scalars(tree):
    """Each label's stored (chain, draw) array."""
    trace = Trace.of(tree)
    parts = [v.data.values.reshape(*v.data.shape[:2], -1) for v in trace.variables]
    return dict(zip(trace.labels, np.concatenate(parts, axis=2).transpose(2, 0, 1), strict=True))


def lengths(tree):
    return Trace.of(tree).lengths.tolist()


def assert_holds(tree, x, labels=LABELS):
    found = scalars(tree)
    assert sorted(found) == sorted(labels)
    np.testing.assert_array_equal(np.stack([found[label] for label in labels], axis=-1), x)


def load_text(folder, text, name="draws.csv", **options):
    return mcdiag.load(save(folder, {name: text}), **options)
