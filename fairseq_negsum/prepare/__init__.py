"""Records to prepared folders, and checkpoints to and from model folders."""

import fairseq_negsum.plugin  # noqa: F401  (It lets fairseq be imported.)
