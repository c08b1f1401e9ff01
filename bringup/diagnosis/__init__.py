"""From facts and proofs to findings."""
