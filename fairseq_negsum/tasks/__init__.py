"""The two tasks. Importing them is where the plugin starts."""

from fairseq_negsum.plugin import mends

mends.apply()
