"""`python -m posse` is the `posse` command."""

from posse._command import main

if __name__ == "__main__":
    main()
