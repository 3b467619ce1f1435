"""The hash by which LWIR names a value."""

from ._native import lwir_hash as hash

__all__ = ["hash"]
