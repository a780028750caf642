"""``python -m labcheck``, for when pip has put the program in a folder that is not on PATH."""

import signal
import subprocess
import sys

from ._program import program

# Ctrl-C is the program's to handle. Unlike an ignored signal, a handler is not inherited.
signal.signal(signal.SIGINT, lambda *_: None)
sys.exit(subprocess.call([program(), *sys.argv[1:]]))
