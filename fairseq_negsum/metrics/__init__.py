"""Measures of a summary's quality. Nothing here needs fairseq."""
