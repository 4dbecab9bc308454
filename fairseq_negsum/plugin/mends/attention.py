"""In half precision, torch prefers cuDNN's attention on recent GPUs. That plans anew for each shape, for up to two
seconds, and fairseq's batches have ever new shapes."""

import torch


def avoid_cudnn() -> None:
    torch.backends.cuda.enable_cudnn_sdp(False)
