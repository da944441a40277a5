"""The `posse` command."""

import signal
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from posse import _native

if TYPE_CHECKING:
    from posse.methods import Method


def main(methods: "Iterable[type[Method]]" = ()) -> NoReturn:
    """Runs the `posse` command with the program's arguments, and exits. Scenarios may name the kinds of `methods`.

    `up` starts the program again for the world and for each guard, so those processes have the same methods.
    """
    registrations = []
    if classes := list(methods):
        # The plain command starts sooner without NumPy.
        from posse._scenario import register

        registrations = register(classes)
    arguments = sys.argv[1:]
    launcher = (sys.executable, sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)])
    # Python's handler only sets a flag, which nothing would read while the command runs.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Programs read the command's standard output, so a method's `print` goes with the log.
    sys.stdout = sys.stderr
    sys.exit(_native.main(["posse", *arguments], launcher, registrations))
