"""The analysis as bytes. Only the declared records are built from them, so loading runs no code."""

import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import msgpack

T = TypeVar("T")

_path = lru_cache(maxsize=2**14)(Path)


def encode(value: object) -> bytes:
    return msgpack.encode(value, enc_hook=str)


def decode(data: bytes, type_: type[T]) -> T:
    value: T = _decoder(type_).decode(data)  # type: ignore[arg-type]
    return value


def pack(value: object) -> bytes:
    """For a part that is held for long and seldom read."""
    return zlib.compress(encode(value), 1)


def unpack(data: bytes, type_: type[T]) -> T:
    return decode(zlib.decompress(data), type_)


@cache
def _decoder(type_: type) -> msgpack.Decoder[Any]:
    return msgpack.Decoder(type_, dec_hook=lambda _, text: _path(text))
