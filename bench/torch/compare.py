"""Starts rank.py on each back end in turns, and prints the median of each figure and its ratio to Gloo's."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

RANK = str(Path(__file__).with_name("rank.py"))
ENVIRONMENT = os.environ | {
    "GLOO_SOCKET_IFNAME": "lo",
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def run_job(*command: str) -> dict[str, float]:
    output = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True, timeout=600)
    return dict(json.loads(output.stdout))


def main(mpi: str, rounds: int) -> None:
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", RANK]
    mpirun = [
        f"{mpi}/bin/mpirun",
        "-n",
        "2",
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,sm",
        f"{mpi}/bin/python",
        RANK,
    ]
    runs: dict[str, list[dict[str, float]]] = {"gloo": [], "mpi4py": [], "ringway": []}
    for _ in range(rounds):
        for name, figures in runs.items():
            if name == "mpi4py":
                figures.append(run_job(*mpirun, name))
            else:
                figures.append(run_job(*torchrun, name) | run_job(*torchrun, name, "cold"))
    medians = {
        name: {key: statistics.median(run[key] for run in each) for key in each[0]} for name, each in runs.items()
    }
    ratios = {key: medians["gloo"][key] / time for key, time in medians["ringway"].items()}
    print("| µs | Gloo | mpi4py | Ringway | Gloo / Ringway |\n|---|---:|---:|---:|---:|")
    for key, ratio in ratios.items():
        cells = [f"{times[key]:,.1f}" if key in times else "" for times in medians.values()]
        print(f"| {key} | {' | '.join(cells)} | {ratio:.2f} |")
    print(f"geometric mean of the sizes: {statistics.geometric_mean(ratios[key] for key in medians['mpi4py']):.2f}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
