"""Records to prepared folders."""

import fairseq_negsum.compat  # noqa: F401  (It lets fairseq be imported.)
