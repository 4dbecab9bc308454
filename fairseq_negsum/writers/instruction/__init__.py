"""An instruction model on this machine: transformers' own layers, over weights in 8-bit integers."""
