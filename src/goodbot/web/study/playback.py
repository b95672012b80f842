"""The playback page's side of the conversation."""

from typing import Annotated, Literal

import gymnasium as gym
from pydantic import Field

from goodbot.errors import InputError
from goodbot.records import undone_presses
from goodbot.store.lesson import StoredLesson
from goodbot.web.activity import Message, Viewer
from goodbot.web.camera import Camera
from goodbot.workflows.playback import Playback
from goodbot.worlds.briefing import Briefing


class Seek(Message):
    type: Literal["seek"]
    step: Annotated[int, Field(ge=0)]


class PlayingBack:
    """Shows the world at any step. Where the environment does not repeat itself, it shows the logged observation."""

    page = "playback"

    def __init__(self, env: gym.Env[object, object], briefing: Briefing, log: StoredLesson) -> None:
        self._log, self._camera = log, Camera(env, briefing)
        settings = log.facts.settings
        self._playback = Playback(env, log.entries(), settings["seed"], settings["repeat"])

    def join(self, viewer: Viewer) -> None:
        facts, events, steps = self._log.facts, self._log.events(), self._playback.steps
        undone = undone_presses(events)
        presses = [(event.data, event.id in undone) for _, event in events if event.kind == "press"]
        viewer.send({
            "type": "hello",
            "scope": "playback",
            "title": f"{facts.participant}: {facts.task} ({facts.settings['method']})",
            "number_names": self._camera.number_names(),
            "shown_at_s": [recorded.step.shown_at_s for recorded in steps],
            "episode_starts": sorted({recorded.episode_start for recorded in steps}),
            "presses": [{"at_s": data["at_s"], "value": data["value"], "undone": gone} for data, gone in presses],
        })  # fmt: skip

    def receive(self, viewer: Viewer, text: str) -> None:
        number = Seek.model_validate_json(text).step
        if number >= len(self._playback.steps):
            raise InputError("The lesson has no such step.")
        step = self._playback.steps[number].step
        frame, picture = self._camera.shoot(step.next_obs, in_numbers=not self._playback.seek(number))
        action = {"action": self._camera.action_name(step.action), "chosen_by": step.chosen_by}
        viewer.send({"type": "frame", "step": number, **frame, **action}, picture)

    def leave(self, viewer: Viewer) -> None:
        """There is nothing to stop."""

    def close(self) -> None:
        """There is nothing to write."""
