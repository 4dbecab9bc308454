#!/usr/bin/env python
"""`negsum prepare documents` as a script, with the same flags. Run it with the environment's Python."""

import sys

if __name__ == "__main__":
    try:
        from fairseq_negsum.cli import main
    except ModuleNotFoundError:
        sys.exit("fairseq_negsum is not installed in this Python. Run run/setup.sh, then use .venv/bin/python.")
    sys.exit(main(["prepare", "documents", *sys.argv[1:]]))
