"""Run BayesDec from a checkout: `python main.py [FILE]`."""

import sys

from bayesdec_gui.cli import main

if __name__ == "__main__":
    sys.exit(main())
