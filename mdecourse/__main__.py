"""`python -m mdecourse`, which is also how `torchrun -m` starts the command."""

from mdecourse.cli import main

main()
