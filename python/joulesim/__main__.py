"""The command line within this interpreter, so that a .py plug-in can import all that is installed here."""

import os
import shutil
import signal
import sys

from . import _core


def main() -> int:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    sys.stdout = sys.stderr  # For what a policy prints. Results go to the real one.
    beside_python = shutil.which("joulesim", path=os.path.dirname(sys.executable))
    if launcher := shutil.which(sys.argv[0]) or beside_python or shutil.which("joulesim"):
        os.environ["JOULESIM_LAUNCHER"] = os.path.abspath(launcher)
    return _core.main([os.fsencode(word) for word in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
