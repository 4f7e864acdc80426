import json

import numpy as np
import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from mdecourse import data, world
from mdecourse.blind import Blind
from mdecourse.errors import UserError
from mdecourse.evaluation import evaluate
from mdecourse.prediction import predict


def test_blind_is_each_pixels_median_known_depth():
    samples = data.load("streets", split="val", resolution=(48, 64), limit=5)
    depths = samples.batch(range(5)).depth.numpy()
    always = (depths > 0).all(0)
    guess = Blind.fit(samples).predict(torch.rand(1, 3, 48, 64), "streets").metres[0].numpy()
    assert np.allclose(guess[always], np.median(depths, 0)[always])
    assert (guess > 0).all()


def test_blind_fills_the_holes_of_sparse_truth(kitti):
    depth = Blind.fit(data.load("kitti", kitti, split="train")).depth
    assert_close(depth, torch.full((1, 1, 48, 96), 10.0))


def test_a_score_says_how_it_was_made(trained, streets):
    held_out = evaluate(trained, data.load("streets", limit=2))
    assert list(held_out.items())[7:] == [
        ("protocol", "streets"),
        ("alignment", "none"),
        ("split", "test"),
        ("images", 2),
        ("data", "streets"),
        ("model", "unet at class size, 3 steps on streets"),
        ("trained_on_these_scenes", False),
        ("world_version", world.VERSION),
    ]
    assert "trained on these scenes: yes" in repr(evaluate(trained, streets))


def test_metres_hold_only_in_the_domain_of_training(trained, kitti):
    images = torch.rand(1, 3, 48, 64)
    kinds = [trained.predict(images, domain).kind for domain in ("streets", "kitti", None)]
    assert kinds == ["metric", "relative", "relative"]
    score = evaluate(trained, f"kitti:{kitti}")
    assert (score["alignment"], score["protocol"]) == ("median", "kitti-eigen")
    assert "not the Eigen test split" in score["split"]


@pytest.mark.parametrize(
    "images", [torch.rand(3, 8, 8), 255 * torch.rand(1, 3, 8, 8), torch.zeros(1, 3, 8, 8).byte()]
)
def test_images_in_another_convention_are_refused(trained, images):
    with pytest.raises(UserError, match="Images must"):
        trained.predict(images)


def photo(path, size=(30, 20)):
    path.parent.mkdir(exist_ok=True)
    Image.effect_noise(size, 50).save(path)
    return path


def test_predict_writes_depth_its_kind_and_a_picture_with_near_bright(trained, tmp_path):
    predict([photo(tmp_path / "a.b.jpg")], tmp_path / "out", trained)
    depth, picture = np.load(tmp_path / "out/a.b.npy"), Image.open(tmp_path / "out/a.b.png")
    assert (depth.shape, depth.dtype, picture.size) == ((20, 30), np.float32, (30, 20))
    assert json.loads((tmp_path / "out/a.b.json").read_text())["kind"] == "relative"
    grey = np.asarray(picture.convert("L"))
    assert grey.flat[depth.argmin()] > 200 and grey.flat[depth.argmax()] < 30


def test_predict_overwrites_nothing_and_loses_no_good_photo(trained, tmp_path):
    original = photo(tmp_path / "mine.png")
    before = original.read_bytes()
    (tmp_path / "notes.jpg").write_text("not a picture")
    twins = [photo(tmp_path / "in" / name) for name in ("x.jpg", "X.png")]
    report = predict(
        [original, tmp_path / "notes.jpg", tmp_path / "gone.jpg", *twins], tmp_path, trained
    )
    assert [path.name for path in report.written] == ["x.npy", "X-2.npy"]
    assert all(
        name in line
        for name, line in zip(["mine.png", "notes.jpg", "gone.jpg"], report.failures, strict=True)
    )
    assert original.read_bytes() == before
