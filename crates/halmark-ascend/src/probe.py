"""Prints what is installed, as lines of `halmark:NAME=VALUE`. The arguments name what to find."""

import sys

# `python -c` would import files of the working directory in place of installed packages.
sys.path = [folder for folder in sys.path if folder]


def installed(*distributions: str) -> object:
    from importlib import metadata

    for distribution in distributions:
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return None


def cann_version() -> object:
    import torch
    import torch_npu

    for package in (torch_npu, torch):
        version = getattr(getattr(package, "version", None), "cann", None)
        if version:
            return version
    return torch_npu.utils.get_cann_version("CANN")


def device_count() -> object:
    import torch
    import torch_npu  # noqa: F401 (adds torch.npu)

    return torch.npu.device_count() if torch.npu.is_available() else 0


PROBES = {
    "vllm": lambda: installed("vllm-ascend", "vllm_ascend", "vllm"),
    "torch": lambda: installed("torch"),
    "cann": cann_version,
    "devices": device_count,
}

for name in sys.argv[1:]:
    try:
        value = PROBES[name]()
    except Exception:  # noqa: BLE001 (a broken package only leaves its answer unknown)
        value = None
    if value is not None:
        print(f"\nhalmark:{name}={value}", flush=True)
