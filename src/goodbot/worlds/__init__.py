"""goodbot's Gymnasium environments."""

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
    """Make each world available to `gymnasium.make` as `goodbot/<name>`. Each sets its own time limit."""
    import gymnasium

    for name, entry_point in WORLDS.items():
        gymnasium.register(f"goodbot/{name}", f"goodbot.worlds.{entry_point}")
