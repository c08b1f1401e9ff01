"""The only code that touches a board."""
