"""Model folders, `Summarizer` and explanations. Only loading a checkpoint needs fairseq."""
