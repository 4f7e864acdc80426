"""Running submitted notebooks against the package's own checks. See `docs/teaching.md`."""

from mdecourse.course.grading.marks import Marks, as_csv, grade, summary

__all__ = ["Marks", "as_csv", "grade", "summary"]
