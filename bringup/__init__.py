"""Bring up and diagnose Linux boards with NPUs."""

__version__ = "0.1.0"
__all__ = ["__version__"]
