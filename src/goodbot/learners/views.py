"""Restoring a learner whose state is a set of arrays that it owns."""

from goodbot.learners.files import Arrays


def copy_into(views: Arrays, saved: Arrays) -> None:
    """Fill each view from the saved array of its name, or raise `KeyError` or `ValueError` before changing any."""
    for name, view in views.items():
        if saved[name].shape != view.shape or saved[name].dtype != view.dtype:
            raise ValueError(f"{name} has the wrong shape")
    for name, view in views.items():
        view[...] = saved[name]
