"""What fairseq is given: its mends, datasets, models and criterions."""

import fairseq_negsum_hook  # noqa: F401  (Its .pth file has not run where the package is only on the path.)
