"""A Posse guard, written from the schema and the docs. See docs/python-guard.md."""
