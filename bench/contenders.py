"""The commands that time Ringway and its peers. All their traffic stays on this host."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench/peers"
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "UCX_TLS": "sm,self",
    "GLOO_SOCKET_IFNAME": "lo",
    "I_MPI_FABRICS": "shm",
}

Command = list[str | Path]
Timing = Callable[[], list[float]]


def output_of(command: Command, **variables: str) -> str:
    result = subprocess.run(
        command, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=1800, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout.strip()


def installed(name: str) -> Path:
    return Path(output_of([ROOT / "scripts/tool", name]))


def compiled(prefix: Path, name: str, headers: Path | None = None) -> Path:
    program = prefix / "bin" / f"ringway_{name}"
    link = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi"]
    output_of(["gcc", "-O2", f"-I{headers or prefix}/include", PEERS / f"{name}.c", *link, "-o", program])
    return program


def launch(name: str, link: str, ranks: int, program: str) -> Command:
    if name == "gloo":
        torchrun = installed("pytorch") / "bin/torchrun"
        return [torchrun, f"--nproc-per-node={ranks}", "--master-addr=127.0.0.1", PEERS / "gloo_bench.py"]
    hydra = ["-hosts", "127.0.0.1", "-n", str(ranks)]
    if name in ("mpich", "mvapich"):
        prefix = installed(name)
        return [prefix / "bin/mpiexec", *hydra, "-bind-to", "core", compiled(prefix, program)]
    if name == "intelmpi":
        # Its package has no header. It has MPICH's ABI, which MVAPICH's header describes.
        prefix = installed(name)
        root = ["env", f"I_MPI_ROOT={prefix}", f"PATH={prefix}/bin:{os.environ['PATH']}"]
        return [*root, prefix / "bin/mpiexec", *hydra, compiled(prefix, program, installed("mvapich"))]
    prefix = installed("openmpi")
    settings = {"pml": "ob1", "btl": "self,sm" if link == "shm" else "self,tcp", "btl_tcp_if_include": "lo"}
    if name == "ucc":
        settings |= {"coll_ucc_enable": "1", "coll_ucc_priority": "100"}
    flags = [word for setting in settings.items() for word in ("--mca", *setting)]
    return [prefix / "bin/mpirun", "-n", str(ranks), "--oversubscribe", *flags, compiled(prefix, program)]


def timing(command: Command, column: int, **variables: str) -> Timing:
    def run() -> list[float]:
        lines = [line.removeprefix("[0] ") for line in output_of(command, **variables).splitlines()]
        rows = [line.split(",") for line in lines if line[:1].isdigit()]
        return [float(row[column]) for row in rows]

    return run


def peer(name: str, op: str, link: str, ranks: int, sizes: Sequence[int]) -> Timing:
    program = "put_signal" if op == "put" else "mpi_bench"
    return timing([*launch(name, link, ranks, program), op, ",".join(map(str, sizes))], 1)


def ringway(op: str, link: str, ranks: int, sizes: Sequence[int], memory: str) -> Timing:
    if job := {"list": "Gradients", "put": "PutSignal"}.get(op):
        return timing([*compiled_jobs(), job, ",".join(map(str, sizes))], 1)
    options = ["-n", str(ranks), "--sizes", ",".join(map(str, sizes)), "--memory", memory, "--format", "csv"]
    return timing([ROOT / "ringway", "bench", op, *options], 2, RINGWAY_TRANSPORT=link)


def compiled_jobs() -> Command:
    """Compiles the programs in bench/jobs, and returns the command that runs one of them on 2 ranks."""
    javac = Path(output_of([ROOT / "scripts/find-jdk"])) / "bin/javac"
    folder = ROOT / "bench/results/classes"
    sources = (ROOT / "bench/jobs").glob("*.java")
    output_of([javac, "-cp", output_of([ROOT / "ringway", "classpath"]), "-d", folder, *sources])
    return [ROOT / "ringway", "run", "-n", "2", "-cp", folder]
