"""The raw, savable record of a board: collected by one script, framed in plain text."""
