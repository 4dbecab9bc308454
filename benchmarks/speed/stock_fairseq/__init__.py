"""A `--user-dir` with only the repairs that fairseq needs in order to run, and to block n-grams at all."""

from fairseq_negsum.plugin import mends

mends.apply()
