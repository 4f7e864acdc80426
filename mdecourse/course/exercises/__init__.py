"""The checks of every lesson's exercises, by the name of the function."""

from mdecourse.course.exercises import depth_and_pose, first_cnn, stereo

EXERCISES = {
    exercise.reference.__name__: exercise
    for lesson in (stereo, first_cnn, depth_and_pose)
    for exercise in lesson.EXERCISES
}
