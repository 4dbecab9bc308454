"""The plugin's criterions. fairseq does not scan this folder: each task imports its own."""
