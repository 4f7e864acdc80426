import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.transforms.functional import to_pil_image
from typer.testing import CliRunner

from mdecourse import checkpoints, cli, data, fitting, metrics, world
from mdecourse.data import clips
from mdecourse.data.videos import write_video
from mdecourse.errors import UserError
from mdecourse.nets import dino

MODEL, SIZE = "monodepth2-streets", (96, 288)


def as_video(path, images):
    write_video(path, [(index / 10, to_pil_image(one)) for index, one in enumerate(images)])
    return path


@pytest.fixture(scope="module")
def street():
    scene = world.street(5_000_001, "none")
    return scene, world.render(scene, SIZE, frames=range(10))


def test_the_command_writes_metres_from_a_folder_and_never_overwrites(street, tmp_path):
    scene, views = street
    for index, image in enumerate(views.image):
        to_pil_image(image).save(tmp_path / f"frame {5 + index}.png")  # 9 must come before 10.
    out = tmp_path / "run"
    words = ["fit", tmp_path, "--out", out, "--model", MODEL, "--steps", 20]
    words += ["--focal", views.K[0, 0, 0].item(), "--camera-height", scene.camera.height]
    assert CliRunner().invoke(cli.app, list(map(str, words)), catch_exceptions=False).exit_code == 0

    poses = torch.from_numpy(np.loadtxt(out / "trajectory.txt")).view(10, 3, 4)
    true = (views.world_from_camera[0].inverse() @ views.world_from_camera)[:, :3]
    assert (poses - true).abs().max() < 0.1 * true[-1, 2, 3]
    facts = json.loads((out / "fit.json").read_text())
    key = facts["shots"][0]["keyframes"][1]
    depth = data.read_depth(out / "depth" / f"{key:06}.npy")[None]
    assert metrics.score(depth, views.depth[key, None], "streets", "none")["abs_rel"] < 0.2
    assert facts["kind"] == "metric" and (out / "cloud.ply").stat().st_size > 50_000
    assert checkpoints.load(out).step == 20
    with pytest.raises(UserError, match=r"Choose a new folder\.$"):
        fitting.fit(tmp_path, out, MODEL)


def test_shots_are_mapped_apart_and_no_triplet_spans_a_cut(street, tmp_path):
    other = world.render(world.street(5_000_002, "none"), SIZE, frames=range(7)).image
    title = torch.zeros(2, 3, *SIZE)
    clip = as_video(tmp_path / "cut.mp4", torch.cat([title, street[1].image[:7], other]))
    result = fitting.fit(clip, tmp_path / "run", MODEL, steps=1)
    mapped = [one for one in result.shots if one.cloud]
    assert [one.shot.frames for one in mapped] == [range(2, 9), range(9, 16)]
    assert result.model.settings.samples == sum(len(one.shot.keyframes) - 2 for one in mapped)
    poses = np.loadtxt(tmp_path / "run" / "trajectory.txt")
    assert poses.shape == (16, 12) and np.allclose(poses[8], poses[9])
    assert len(list((tmp_path / "run").glob("cloud*.ply"))) == 2


def test_refinement_lowers_the_error_on_the_clip_and_leaves_the_original(street, tmp_path):
    views, start = street[1], checkpoints.load(MODEL)
    images = views.image.flip(1)  # Colours that it has never seen.
    refined = fitting.fit(as_video(tmp_path / "a.mp4", images), None, start, steps=60).model
    before, after = (
        metrics.score(one.predict(images).depth, views.depth, "streets", "median")["abs_rel"]
        for one in (start, refined)
    )
    assert after < 0.8 * before


@pytest.mark.parametrize("turn", [0, 0.08])
def test_a_camera_that_does_not_travel_is_refused_and_nothing_is_written(street, turn, tmp_path):
    scene = replace(street[0], camera=replace(street[0].camera, speed=0, turn=turn))
    clip = as_video(tmp_path / "a.mp4", world.render(scene, SIZE, frames=range(7)).image)
    with pytest.raises(UserError, match="stood still, only turned"):
        fitting.fit(clip, tmp_path / "run", MODEL)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("pads", [(0, 0, 40, 40), (100, 100, 0, 0), (0, 0, 40, 0)])
def test_black_bars_on_both_sides_are_cut_off(street, pads, tmp_path):
    frames = torch.nn.functional.pad(street[1].image[:3], pads)
    clip = clips.open_clip(as_video(tmp_path / "a.mp4", torch.cat([0 * frames[:1], frames])))
    assert clip.bars == pytest.approx((pads[3], pads[0]), abs=3)
    shown = list(clip.frames(clip.size))[1]
    top, left = clip.bars
    assert (shown - frames[0, :, top : -top or None, left : -left or None]).abs().mean() < 0.03


def test_bad_input_is_named(tmp_path, monkeypatch):
    clip = as_video(tmp_path / "noise.mp4", torch.rand(4, 3, 48, 64))
    (mixed := tmp_path / "mixed").mkdir()
    Image.new("RGB", (64, 48)).save(mixed / "1.png")
    Image.new("RGB", (48, 64)).save(mixed / "2.png")
    Image.new("RGB", (64, 48)).save(mixed / "3.png")
    for source, options, words in [
        (clip, {}, "same place"),
        (clip, {"focal": 0.6}, "in pixels"),
        (clip, {"camera_height": -1}, "height"),
        (clip, {"model": "blind"}, "cannot be trained"),
        (tmp_path, {}, "folder in it: mixed"),
        (mixed, {}, "one camera"),
        (mixed / "1.png", {}, "one picture"),
        (tmp_path / "absent.mp4", {}, "no file or folder"),
    ]:
        with pytest.raises(UserError, match=words):
            fitting.fit(source, **{"model": MODEL} | options)
    monkeypatch.setattr(clips, "MAX_FRAMES", 3)
    with pytest.raises(UserError, match="Trim it"):
        fitting.fit(clip)


def test_remembered_features_are_the_same_and_computed_once(monkeypatch):
    encoder, images = dino.FrozenDino(pretrained=False), torch.rand(3, 3, 28, 42)
    expected, calls, compute = encoder(images), [], encoder._features
    monkeypatch.setattr(encoder, "_features", lambda x: calls.append(len(x)) or compute(x))
    with dino.remembering():
        encoder(images[:2])
        torch.testing.assert_close(encoder(images), expected, atol=5e-3, rtol=2e-3)
        assert sum(calls) == 3
        monkeypatch.setattr(dino, "MOST_REMEMBERED", 0)
        encoder(torch.rand(1, 3, 28, 42)), encoder(images[:1])  # The oldest has given way.
        assert sum(calls) == 5


def test_the_real_drive_is_followed(real_data):
    folder = real_data / "kitti_odometry"
    result = fitting.fit(folder / "sequences/06/image_0", None, MODEL, steps=1)
    true = torch.eye(4).repeat(51, 1, 1)
    true[:, :3] = torch.from_numpy(np.loadtxt(folder / "poses/06.txt")[:51]).view(-1, 3, 4)
    assert metrics.trajectory_error(result.world_from_camera, true) < 0.003 * 60
