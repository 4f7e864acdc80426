import pytest
import torch

from mdecourse import data, training
from mdecourse.errors import UserError
from mdecourse.evaluation import evaluate


def test_samples_in_memory_train_and_know_if_they_were_trained_on():
    samples = [data.Sample(torch.rand(3, 48, 64), torch.full((1, 48, 64), 9.0)) for _ in range(4)]
    seen, unseen = data.Held(samples[:2], "train"), data.Held(samples[2:], "test")
    model = training.train("unet", seen, steps=2, batch=2, progress=False)
    assert [evaluate(model, one)["trained_on_these_scenes"] for one in (seen, unseen)] == [1, 0]


@pytest.mark.parametrize("shapes", [[], [(1, 3, 8, 8)], [(3, 8, 8), (3, 8, 9)]])
def test_batches_and_mixed_sizes_are_refused(shapes):
    with pytest.raises(UserError, match="of one size"):
        data.Held([data.Sample(torch.rand(shape)) for shape in shapes], "train")
