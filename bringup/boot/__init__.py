"""Finding the tree that a bootloader uses, and changing it as a transaction."""
