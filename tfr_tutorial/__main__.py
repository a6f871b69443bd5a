"""`python -m tfr_tutorial`, the same as `tfr-tutorial`."""

from tfr_tutorial.cli import main

main()
