import runpy
from pathlib import Path

import pytest
import torch

from mdecourse import course, losses
from mdecourse.course import lesson
from mdecourse.course.diagnosis import diagnose
from mdecourse.course.drawing import draw_comparison
from mdecourse.course.exercises import EXERCISES
from mdecourse.errors import UserError
from mdecourse.viz.display import encode

ANSWERS = [runpy.run_path(path) for path in Path(__file__).parent.glob("answers/*.py")]
RIGHT = {name: answer for file in ANSWERS for name, answer in file["RIGHT"].items()}
WRONG = {name: answers for file in ANSWERS for name, answers in file["WRONG"].items()}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_differently_written_right_answer_passes(name):
    assert diagnose(RIGHT[name], EXERCISES[name]) is None


@pytest.mark.parametrize("name", EXERCISES)
def test_plausible_wrong_answers_get_the_fitting_hint(name):
    assert len(WRONG[name]) >= 2
    for answer, words in WRONG[name]:
        assert words in diagnose(answer, EXERCISES[name]).message


@pytest.mark.parametrize("name", EXERCISES)
def test_every_known_mistake_is_caught_and_gets_its_own_hint(name):
    for hint, mistake in EXERCISES[name].mistakes.items():
        assert hint in diagnose(mistake, EXERCISES[name]).message


def test_an_inverse_by_linear_algebra_passes_although_its_gradient_differs_off_the_poses():
    assert diagnose(lambda pose: torch.linalg.inv(pose), EXERCISES["invert_pose"]) is None


@pytest.fixture
def shown(monkeypatch):
    """A fresh lesson, whose figures are collected."""
    monkeypatch.setattr(lesson, "progress", lesson.Progress())
    monkeypatch.setattr("mdecourse.viz.show", (figures := []).append)
    return figures


def test_check_hands_back_a_right_answer(shown, capsys):
    assert course.check(RIGHT["log_l1"]) is RIGHT["log_l1"]
    course.finish()
    assert "Correct" in (output := capsys.readouterr().out) and "Solved 1 of 1" in output


def test_a_wrong_answer_is_drawn_and_replaced_with_a_notice(shown, capsys):
    def log_l1(prediction, truth):
        return (prediction - truth).abs().mean()

    assert course.check(log_l1) is losses.log_l1
    assert "goes on with the reference" in capsys.readouterr().out and len(shown) == 1
    course.check(losses.log_l1)  # As when the cell is run a second time.
    course.finish()
    assert "is unsolved" in (output := capsys.readouterr().out) and "Still open: log_l1" in output


def test_a_crash_shows_the_learners_line(shown, capsys):
    def berhu(prediction, truth):
        return prediction.absolute_value()

    course.check(berhu)
    assert "return prediction.absolute_value()\n    AttributeError" in capsys.readouterr().out


def test_the_solutions_fail_on_a_wrong_or_unused_answer(shown):
    course.begin(solutions=True)
    with pytest.raises(AssertionError, match="unsolved"):
        course.check(losses.log_l1)
    mine = course.check(RIGHT["log_l1"])
    with pytest.raises(AssertionError, match="No later cell calls the learner's log_l1"):
        course.finish()
    mine(torch.ones(1), torch.ones(1))
    course.finish()


def test_a_false_claim_fails_only_the_solutions_at_class_scale(shown, monkeypatch, capsys):
    monkeypatch.setenv("MDECOURSE_SCALE", "class")
    course.claim(False, "up is down")
    assert "Not so in this run" in capsys.readouterr().out
    course.begin(solutions=True)
    with pytest.raises(AssertionError, match="up is down"):
        course.claim(False, "up is down")
    monkeypatch.setenv("MDECOURSE_SCALE", "smoke")
    course.claim(False, "up is down")
    monkeypatch.setenv("MDECOURSE_SCALE", "huge")
    with pytest.raises(UserError, match="smoke, class, gpu"):
        course.begin()


@pytest.mark.parametrize("shape", [(), (5,), (2, 1, 4, 6)])
@pytest.mark.parametrize("value", [1.0, torch.nan, torch.inf])
def test_any_result_can_be_drawn(shape, value):
    assert len(encode(draw_comparison(torch.full(shape, value), torch.rand(shape))).data) > 1000
