"""goodbot's Gymnasium environments."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

WORLDS = {
    "FourRooms-v0": "grids:FourRooms",
    "RussellNorvig-v0": "grids:RussellNorvig",
    "DogGrid-v0": "grids:DogGrid",
    "LureRooms-v0": "lure:LureRooms",
    "Lander-v0": "lander:make_lander",
    "Crowd-v0": "crowd:Crowd",
    "Kitchen-v0": "kitchen.env:Kitchen",
    "TurtleBot-v0": "robot.simulated:SimulatedTurtleBot",
    "RosTurtleBot-v0": "robot.ros:RosTurtleBot",
}


def register_worlds() -> None:
    """Make each world available to `gymnasium.make` as `goodbot/<name>`. Each sets its own time limit.

    Importing Gymnasium takes longer than all the rest of `goodbot --help`, so this waits until someone else does.
    """
    if "gymnasium" not in sys.modules:
        sys.meta_path.insert(0, _RegisterOnImport())
        return
    for name, entry_point in WORLDS.items():
        sys.modules["gymnasium"].register(f"goodbot/{name}", f"goodbot.worlds.{entry_point}")


class _RegisterOnImport:
    """Finds Gymnasium as usual, and adds our worlds to it as soon as it has loaded."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _RegisterOnImport))
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_register(module: ModuleType) -> None:
            load(module)
            if module.__name__ == name:  # One loader may serve many modules.
                register_worlds()

        spec.loader.exec_module = load_and_register
        found: ModuleSpec = spec
        return found
