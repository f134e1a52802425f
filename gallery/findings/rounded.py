"""The file kept too few digits

Written with six significant digits, a time of about 2,459,000 days keeps only steps of ten
days. Write more digits.
"""

import numpy as np

import mcdiag

epoch = np.random.default_rng(1).normal(2_459_003, 6, (4, 1000))
before = mcdiag.audit({"epoch": np.char.mod("%.6g", epoch).astype(float)})
after = mcdiag.audit({"epoch": np.char.mod("%.12g", epoch).astype(float)})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "rounded").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
