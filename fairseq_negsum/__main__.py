import sys

from fairseq_negsum.cli import main

if __name__ == "__main__":
    sys.exit(main())
