"""The C program that runs on the board, and getting it there."""
