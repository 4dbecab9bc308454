"""A task, a model and a criterion in this process, and what they are compared with."""

import torch
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf

import fairseq_negsum
from tests.support import tiny
from tests.support.commands import words

EXAMPLES = [0, 1, 2, 3, 4, 9]  # 4 and 9 have no salient turn.


class Setup:
    def __init__(self, data, *flags, share_embeddings=True):
        fairseq_negsum.register()
        model = tiny.TRANSFORMER if share_embeddings else tiny.TRANSFORMER.replace("--share-all-embeddings", "")
        arguments = words(data, tiny.TASK, tiny.CRITERION, model, "--dropout 0", *flags)
        cfg = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
        self.task = tasks.setup_task(cfg.task)
        torch.manual_seed(0)
        self.model = self.task.build_model(cfg.model)
        self.criterion = self.task.build_criterion(cfg.criterion)
        self.task.load_dataset("train")
        self.dataset = self.task.dataset("train")

    def batch(self, indices):
        return self.dataset.collater([self.dataset[index] for index in indices])

    def backward(self, loss):
        loss.backward()

    def step(self, indices, **options):
        """The training step's log. This object stands in for the optimizer."""
        log = self.task.train_step(self.batch(indices), self.model, self.criterion, self, 0, **options)[2]
        return {key: float(value) for key, value in log.items()}

    def take_gradient(self):
        gradient = torch.cat([parameter.grad.flatten() for parameter in self.model.parameters()])
        self.model.zero_grad()
        return gradient

    def probabilities(self, source, target):
        """Of one unpadded example: the whole distributions, and the summary's own tokens."""
        previous = torch.cat([target[-1:], target[:-1]])
        logits = self.model(source[None], torch.tensor([len(source)]), previous[None])[0][0]
        distributions = logits.double().softmax(-1)
        return distributions, distributions[range(len(target)), target]


def direct(probabilities, level):
    """One summary's loss, straight from the equation."""
    if level == "sequence":
        return -torch.log(1 - probabilities.prod())
    if level == "mean":
        return -len(probabilities) * torch.log(1 - probabilities.prod() ** (1 / len(probabilities)))
    return -torch.log(1 - probabilities).sum()
