"""Times whole jobs from a cold start: jobs/Steps.java against its twin, peers/steps.c, on Open MPI.

The two take turns. A figure is the median of the turns, after one that only fills the file cache.
"""

import re
import statistics
import time

import contenders

JOBS = (("8", "1"), ("8,24,96", "100000"), ("24,1000,12288,147456,589824,2359296", "1000"))


def run(command: contenders.Command) -> tuple[float, float, float]:
    """Returns the milliseconds of the first step, of all steps, and from the command to its exit."""
    began = time.perf_counter()
    output = contenders.output_of(command)
    whole = (time.perf_counter() - began) * 1000
    steps = [float(millis) for millis in re.findall(r"ms-after-step \d+ (\S+)", output)]
    return steps[0], steps[-1], whole


def table(turns: int) -> str:
    commands = {
        "openmpi": contenders.launch("openmpi", "shm", 2, "steps"),
        "ringway": [*contenders.compiled_jobs(), "Steps"],
    }
    rows = [["bytes of the arrays", "steps", "", "first step, ms", "all steps, ms", "command to exit, ms"]]
    rows.append(["---", "---:", "---", "---:", "---:", "---:"])
    for job in JOBS:
        times = [[run([*command, *job]) for command in commands.values()] for _ in range(1 + turns)][1:]
        for name, runs in zip(commands, zip(*times, strict=True), strict=True):
            medians = [statistics.median(column) for column in zip(*runs, strict=True)]
            rows.append([job[0].replace(",", ", "), job[1], name, *(f"{millis:,.0f}" for millis in medians)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
