"""The calibration page's side of the conversation."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from goodbot.errors import InputError, reason_for
from goodbot.shields.files import shield_text
from goodbot.web.activity import Message, MessageId, Viewer
from goodbot.web.calibrate.view import Projector, Results
from goodbot.workflows.calibrate.clips import Studio
from goodbot.workflows.calibrate.study import Study, Trial


class Next(Message):
    type: Literal["next"]
    rater: MessageId


class Answer(Message):
    type: Literal["rating"]
    id: MessageId
    trial: MessageId
    rating: int


class Request(Message):
    type: Literal["watch", "unwatch", "download", "finish"]


_INCOMING: TypeAdapter[Next | Answer | Request] = TypeAdapter(
    Annotated[Next | Answer | Request, Field(discriminator="type")]
)


class Rating:
    """The page for raters: clips and a scale. No value, estimate or shield is ever sent to it.

    Answers are taken at once. Clips are filmed in order by one thread of their own, since that may include training.
    Each tab is a rater of its own, unless `rater` names the one person who has this page.
    """

    page = "calibrate"

    def __init__(self, study: Study, studio: Studio, rater: str | None = None) -> None:
        self._study, self._projector, self._rater = study, Projector(studio), rater
        self._worker = ThreadPoolExecutor(1, "goodbot clips")
        self._filming: dict[Viewer, Future[None]] = {}
        self.on_answer: Callable[[], None] = lambda: None

    def join(self, viewer: Viewer, **extras: object) -> None:
        facts = getattr(self._study.log, "facts", None)
        scope = facts.scope if facts else "calibrate"
        viewer.send({"type": "hello", "scope": scope, "labels": self._study.labels, **extras})

    def receive(self, viewer: Viewer, text: str) -> None:
        message = _INCOMING.validate_json(text)
        if isinstance(message, Request):
            raise InputError("This page only takes ratings. Ask the person who invited you.")
        self.hear(viewer, message)

    def hear(self, viewer: Viewer, message: Next | Answer) -> None:
        """Count an answer, or start on a rater's next clip."""
        study = self._study
        if isinstance(message, Answer):
            viewer.acknowledge(message.id, study.answer(message.trial, message.rating))
            self.on_answer()
            return
        if study.log and study.log.trouble:
            viewer.send({"type": "trouble", "reason": study.log.trouble})
        self.leave(viewer)
        rater = self._rater or message.rater
        given = study.given[rater].total()
        if upcoming := study.next_trial(rater):
            self._filming[viewer] = self._worker.submit(self._film, viewer, *upcoming, given)
        else:
            viewer.send({"type": "done"})

    def leave(self, viewer: Viewer) -> None:
        if waiting := self._filming.pop(viewer, None):
            waiting.cancel()

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _film(self, viewer: Viewer, trial: Trial, recorded: Future[None], given: int) -> None:
        try:
            clip, pictures = self._projector.clip(trial)
        except Exception as error:  # Nobody waits on the worker, and a user's own environment may raise anything.
            reason = reason_for(error)
            viewer.send_fault({"type": "trouble", "reason": f"The clip could not be made. {reason}"}, reason)
            return
        message = clip | {"question": self._study.limits[trial.asked].question, "given": given}
        # Only once the trial is on record, so that an answer to it still counts after a crash.
        recorded.add_done_callback(lambda _: viewer.send(message, pictures))


class Calibrating:
    """The operator's page: they may rate too, and see the results only while they ask to.

    `invitation` is the name under which the site serves `for_raters`, if it does.
    """

    page = Rating.page

    def __init__(self, study: Study, studio: Studio, invitation: str | None = None) -> None:
        self._study, self._invitation = study, invitation
        self._results = Results(study)
        self._watching: set[Viewer] = set()
        self.for_raters = Rating(study, studio)
        self.for_raters.on_answer = self._show_results

    def join(self, viewer: Viewer) -> None:
        self.for_raters.join(viewer, operator=True, invitation=self._invitation and viewer.link_to(self._invitation))

    def receive(self, viewer: Viewer, text: str) -> None:
        message = _INCOMING.validate_json(text)
        if not isinstance(message, Request):
            self.for_raters.hear(viewer, message)
        elif message.type == "watch":
            self._watching.add(viewer)
            self._show_results()
        elif message.type == "unwatch":
            self._watching.discard(viewer)
        elif message.type == "download":
            viewer.download("shield.json", shield_text(self._study.shields()).encode())
        else:
            viewer.finish()

    def leave(self, viewer: Viewer) -> None:
        self._watching.discard(viewer)
        self.for_raters.leave(viewer)

    def close(self) -> None:
        self.for_raters.close()

    def _show_results(self) -> None:
        if self._watching:
            message = self._results.message()
            for viewer in self._watching:
                viewer.show(message)
