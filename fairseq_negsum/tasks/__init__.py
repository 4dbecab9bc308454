"""The plugin's tasks. `--user-dir` imports this package, which is where the plugin starts."""

from fairseq_negsum.plugin import mends

mends.apply()
