"""A data set that reports, with each sample, whether our kernels made it. Workers import it by name."""

import torch

from resizefast._engine import native
from tests.dropins.support import picture
from tests.support.images import noise


class Samples(torch.utils.data.Dataset):
    def __init__(self, on_pil, on_tensor):
        self.on_pil, self.on_tensor = on_pil, on_tensor

    def __len__(self):
        return 3

    def __getitem__(self, index):
        call, reports = native.call, []
        native.call = lambda *arguments: reports.append(call(*arguments))
        try:
            image = self.on_pil(picture("RGB", 40, 30, index))
            tensor = self.on_tensor(torch.from_numpy(noise(3, 30, 40, seed=index)))
        finally:
            native.call = call
        return image.tobytes(), tensor.numpy().tobytes(), len(reports)
