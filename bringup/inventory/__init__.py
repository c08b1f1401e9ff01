"""From names to boards."""
