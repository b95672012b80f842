"""`python -m goodbot` is the `goodbot` command."""

from goodbot.cli.main import main

if __name__ == "__main__":
    main()
