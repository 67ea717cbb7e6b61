"""Python's values as flags, and saved results as arrays."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The types that ml_dtypes adds to NumPy, and that a .npy file cannot name.
ADDED_TYPES = {
    "bf16": "bfloat16",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu",
}


def words(flags: Mapping[str, Any], folder: Path) -> Iterator[str]:
    """The command line of `flags`. Arrays are saved in `folder`."""
    for name, value in flags.items():
        if isinstance(value, Mapping):
            value = [_named(key, it, folder) for key, it in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            if item is not None:
                yield f"--{name}={_text(item, folder)}"


def _named(name: str, value: Any, folder: Path) -> str:
    if value is None:
        return name
    items = value if isinstance(value, list | tuple | range) else [value]
    if items is value and any(isinstance(it, Mapping) for it in items):
        return f"{name}={_table(value)}"
    return f"{name}={','.join(_text(it, folder) for it in items)}"


def _text(value: Any, folder: Path) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return _table(value)
    if isinstance(value, list | tuple):
        raise TypeError(f"{value!r} is no value; make an array of it")
    # NumPy's own numbers have this too, but stand for scalars.
    if hasattr(value, "__array__") and not hasattr(value, "__round__"):
        return _saved(value, folder / f"{len(os.listdir(folder))}")
    return str(value)


def _table(value: Any) -> str:
    """A struct or a sampler, in TOML."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{k}={_table(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_table, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def _saved(value: Any, stem: Path) -> str:
    import numpy

    array = numpy.asarray(value)
    for element, name in ADDED_TYPES.items():
        if array.dtype.name == name:
            stem.write_bytes(array.tobytes())
            return f"{'x'.join([*map(str, array.shape), element])}=@{stem}"
    if array.dtype.kind == "V" and not array.dtype.names:
        raise TypeError(f"halmark takes no array of {array.dtype}; convert it first")
    numpy.save(stem, array, allow_pickle=False)
    return f"@{stem}.npy"


def read_outputs(saved: Path, printed: list[str]) -> list[NDArray[Any]]:
    """`printed` has each result's text, which starts with its type."""
    import numpy

    if not printed:
        return []
    with saved.open("rb") as file:
        arrays = [numpy.load(file) for _ in printed]
    for index, text in enumerate(printed):
        if name := ADDED_TYPES.get(text.split("=")[0].split("x")[-1]):
            try:
                import ml_dtypes
            except ImportError as error:
                fix = f"a result of {name} needs ml_dtypes; pip install it"
                raise ImportError(fix) from error
            arrays[index] = arrays[index].view(getattr(ml_dtypes, name))
    return arrays
