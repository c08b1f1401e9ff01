"""Device trees as pure data: bytes in, bytes out."""
