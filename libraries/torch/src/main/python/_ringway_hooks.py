"""Entry points that must not import PyTorch, or the package that does."""

import importlib.util
import os
import sys
from pathlib import Path
from typing import Any


def register_on_first_use() -> None:
    """Runs at the end of `import torch`, and stands in for the entry point of back ends that PyTorch has from 2.14.

    It only waits for the name to be used, because registering any back end changes how PyTorch sets up others.
    """
    import torch.distributed as dist

    if not dist.is_available():
        return
    backend: Any = dist.Backend
    make = backend.__new__

    def make_registered(cls: type, name: str) -> Any:
        if isinstance(name, str) and "ringway" in name.lower():
            importlib.import_module("ringway")
        return make(cls, name)

    backend.__new__ = staticmethod(make_registered)


def run_command() -> None:
    """Becomes the `ringway` command, on the package's own Java."""
    spec = importlib.util.find_spec("ringway")
    assert spec is not None and spec.origin is not None
    package = Path(spec.origin).parent
    java = str(package / "runtime/bin/java")
    flags = ["-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"]
    os.execv(java, [java, *flags, "-cp", f"{package}/lib/*", "dev.ringway.cli.Main", *sys.argv[1:]])
