"""`python -m latent_wm_ros.cli` is `latent-wm`."""

import sys

from . import main

if __name__ == '__main__':
    sys.exit(main())
