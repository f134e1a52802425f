"""The chains differ in length

One job was killed early. Its chain is set aside, so that it does not cut the others short. Find
out why it stopped, and run it again.
"""

import mcdiag
import samplers
from samplers.targets import BloodPressure

run = samplers.sample(samplers.Metropolis(BloodPressure()), draws=2000, seed=1)
table = run["posterior"].to_dataset().to_dataframe().reset_index()
before = mcdiag.audit(table.query("chain != 2 or draw < 300"))
after = mcdiag.audit(table)

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "unequal-chains").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
