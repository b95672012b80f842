"""Stable-Baselines3 policies, with the `VecNormalize` statistics that they were trained under."""

import hashlib
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from goodbot.errors import InputError, import_extra, one_line
from goodbot.learners.normalizing import Statistics, find_statistics, read_statistics

if not TYPE_CHECKING:
    import_extra("stable_baselines3", "deep")

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

# Schedules are pickled functions, which acting does not need and another version of Python may not read.
_UNUSED = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule"), 0.0)


class Sb3Policy:
    """A model or the path of its zip, acting on raw observations. Opening a zip unpickles it, so it must be trusted."""

    def __init__(self, model: Any, statistics: Any = None) -> None:
        path = Path(model) if isinstance(model, str | PathLike) else None
        self._network, facts = _load(path) if path else (model.policy, vars(model))
        if hasattr(self._network, "lstm_actor"):
            raise InputError("The policy is recurrent, and a correction sees one observation. Use one without memory.")
        self.observation_space, self.action_space = self._network.observation_space, self._network.action_space
        # Training keeps the raw observation beside the normalised one only under VecNormalize.
        needed = facts.get("_last_original_obs") is not None
        if statistics is None:
            statistics = (
                find_statistics(path, facts["num_timesteps"], needed) if path else model.get_vec_normalize_env()
            )
        if statistics is None and needed:
            remedy = (
                f"Save them with env.save({str(path.with_name(f'{path.stem}_vecnormalize.pkl'))!r})"
                if path
                else ("Pass policy=(model, statistics), with the VecNormalize or the path of its file")
            )
            raise InputError(f"The policy was trained under VecNormalize, and its statistics are missing. {remedy}.")
        self._statistics: Statistics = read_statistics(statistics, self.observation_space)
        digest = hashlib.sha256(self._statistics.as_bytes())
        for _, tensor in sorted(self._network.state_dict().items()):
            digest.update(tensor.cpu().numpy().tobytes())
        self.weights_hash = digest.hexdigest()

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> Any:
        """Stable-Baselines3's `predict`."""
        return self._network.predict(self._statistics.normalize(observation), deterministic=deterministic)

    def action_scores(self, observation: Any) -> Any:
        """Logits or Q-values for a Discrete space, which also tell the second-best action."""
        network = self._network
        if network.training:
            network.set_training_mode(False)
        with torch.no_grad():
            tensor, _ = network.obs_to_tensor(self._statistics.normalize(observation))
            if hasattr(network, "get_distribution"):
                return network.get_distribution(tensor).distribution.logits.cpu().numpy()[0]
            if hasattr(network, "q_net"):
                return network.q_net(tensor).cpu().numpy()[0]
        return np.arange(network.action_space.n) == self.predict(observation)[0]


def _load(path: Path) -> tuple[Any, dict[str, Any]]:
    """Build the network alone, which needs neither the algorithm's name nor its buffers."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            facts, parameters, _ = load_from_zip_file(path, custom_objects=_UNUSED, device="cpu")
            assert facts is not None, "it has no data"
            kind, options = facts["policy_class"], facts["policy_kwargs"]
            if issubclass(kind, ActorCriticPolicy):
                options = {**options, "use_sde": facts["use_sde"]}
            network = kind(facts["observation_space"], facts["action_space"], lambda _: 0.0, **options)
            network.load_state_dict(parameters["policy"])
    except Exception as error:
        raise InputError(
            f"Cannot load {path} as a Stable-Baselines3 model ({one_line(error).rstrip('.')}). "
            "Use a file from model.save, with its algorithm's package installed."
        ) from error
    return network, facts
