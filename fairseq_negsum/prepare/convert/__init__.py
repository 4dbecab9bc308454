"""A BART between Hugging Face's form and fairseq's."""

import fairseq_negsum.tasks.negcue_summarization  # noqa: F401  (It mends fairseq.)
