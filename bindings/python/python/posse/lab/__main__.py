"""Copies the lab's notebook to a file of the student's."""

import argparse
from importlib import resources
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m posse.lab", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path("posse-lab.ipynb"))
    path = parser.parse_args().file
    notebook = resources.files("posse.lab").joinpath("lab.ipynb").read_bytes()
    try:
        with path.open("xb") as file:
            file.write(notebook)
    except FileExistsError:
        parser.exit(2, f"error: {path} exists already and may hold your work; name another file\n")
    except OSError as error:
        parser.exit(1, f"error: cannot write {path}: {error.strerror}\n")
    print(f"Wrote {path}. Open it with: jupyter lab {path}")


if __name__ == "__main__":
    main()
