"""A small network for any observation space, with its optimiser."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import Space, spaces
from numpy.typing import NDArray
from torch import Tensor, nn

from goodbot.learners.boundary import Vector, leaf_bounds
from goodbot.learners.pooling import Pools
from goodbot.spaces import leaves

HIDDEN, IMAGE_SIDE = 64, 32
_MOST_LEVELS = 4096
Floats = NDArray[np.float32]


def is_image(space: Space[Any]) -> bool:
    """Whether a space holds pictures: height by width, with up to 16 channels or frames first or last."""
    shape = space.shape or ()
    if not isinstance(space, spaces.Box) or len(shape) not in (2, 3):
        return False
    return min(shape) >= 16 if len(shape) == 2 else min(shape[0], shape[2]) <= 16 <= sorted(shape)[1]


class Pictures(nn.Module):
    """Two convolutions over a picture that has been shrunk to `IMAGE_SIDE` squared."""

    def __init__(self, space: Space[Any]) -> None:
        super().__init__()
        shape = tuple(space.shape or ())
        self._shape = shape if len(shape) == 3 else (1, *shape)
        self._channels_last = self._shape[2] < self._shape[0]
        channels = min(self._shape[0], self._shape[2])
        self.size, self.features = channels * IMAGE_SIDE**2, 16 * (IMAGE_SIDE // 8) ** 2
        self.measured = np.ones(self.size, dtype=np.bool_)
        self.layers = nn.Sequential(
            nn.Unflatten(1, (channels, IMAGE_SIDE, IMAGE_SIDE)),
            *(nn.Conv2d(channels, 16, 4, stride=4), nn.ReLU()),
            *(nn.Conv2d(16, 16, 3, stride=2, padding=1), nn.ReLU(), nn.Flatten()),
        )

    def shrink(self, x: Vector) -> Floats:
        """What is kept of an observation."""
        picture = torch.from_numpy(x).view(self._shape)
        picture = picture.permute(2, 0, 1) if self._channels_last else picture
        return nn.functional.adaptive_avg_pool2d(picture, IMAGE_SIDE).float().numpy().ravel()

    def expand(self, numbers: Floats) -> Floats:
        """The network's input for a batch of kept numbers."""
        return numbers

    def spread(self, seen: Floats) -> Any:
        """One scale for all pixels, or the background's noise would be as loud as what moves."""
        return math.sqrt(seen.var(axis=0).mean())


class Numbers(nn.Module):
    """Continuous numbers as they are, and discrete ones as one input for each value."""

    def __init__(self, space: Space[Any]) -> None:
        super().__init__()
        self._pools = Pools(space)
        parts = [
            (*leaf_bounds(leaf), np.full(leaf.shape or 1, isinstance(leaf, spaces.Box)).ravel())
            for _, leaf in leaves(space)
        ]
        low, high, continuous = (np.concatenate(column)[self._pools.firsts] for column in zip(*parts, strict=True))
        self.measured = continuous | (self._pools.sizes > 1) | (high - low >= _MOST_LEVELS)
        levels = (high - low + 1)[~self.measured].astype(np.int64)
        self._starts = self.measured.sum() + np.cumsum(levels) - levels - low[~self.measured]
        self.size, self.features = len(low), int(self.measured.sum() + levels.sum())
        self.layers = nn.Sequential()

    def shrink(self, x: Vector) -> Floats:
        """What is kept of an observation."""
        return self._pools.means(x).astype(np.float32)

    def expand(self, numbers: Floats) -> Floats:
        """The network's input for a batch of kept numbers."""
        if not len(self._starts):
            return numbers
        inputs = np.zeros((len(numbers), self.features), dtype=np.float32)
        inputs[:, : self.size - len(self._starts)] = numbers[:, self.measured]
        inputs[np.arange(len(numbers))[:, None], (numbers[:, ~self.measured] + self._starts).astype(np.int64)] = 1
        return inputs

    def spread(self, seen: Floats) -> Any:
        """A scale for each number."""
        return seen.std(axis=0)


class Network:
    """Gives one output for each action. Its parameters are views of one vector, so Adam and a snapshot are quick."""

    def __init__(self, space: Space[Any], actions: int, seed: int) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.inputs = Pictures(space) if is_image(space) else Numbers(space)
            head = nn.Linear(self.inputs.features, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
            self._layers = nn.Sequential(*self.inputs.layers, *head, nn.Linear(HIDDEN, actions))
        # Every action starts out equal, so the first ones are chosen at random.
        for parameter in self._layers[-1].parameters():
            nn.init.zeros_(parameter)
        self._parameters = list(self._layers.parameters())
        self._weights = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self._weights, self._parameters)
        self._moments = torch.zeros(2, len(self._weights))
        self.updates = np.zeros(1, dtype=np.int64)
        self._centre, self._unit = np.zeros(self.inputs.size, np.float32), np.ones(self.inputs.size, np.float32)

    def state(self) -> dict[str, NDArray[Any]]:
        """Views of everything that belongs in a snapshot."""
        learned = {"weights": self._weights.numpy(), "moments": self._moments.numpy(), "updates": self.updates}
        return learned | {"centre": self._centre, "unit": self._unit}

    def __call__(self, numbers: Floats) -> Tensor:
        """The outputs for a batch of kept numbers."""
        values = torch.from_numpy(self.inputs.expand((numbers - self._centre) / self._unit))
        for layer in self._layers:
            values = layer.forward(values)  # Calling the module itself costs as much again, for hooks it lacks.
        return values

    def rescale(self, seen: Floats) -> None:
        """Standardise the continuous inputs by the rows of `seen`."""
        measured, mean, spread = self.inputs.measured, seen.mean(axis=0), self.inputs.spread(seen)
        self._centre[measured] = mean[measured]
        self._unit[measured] = np.where(spread > 1e-6 * np.abs(mean), spread, np.abs(mean) + 1)[measured]

    def descend(self, loss: Tensor, step_size: float) -> None:
        """One step of Adam (Kingma and Ba, 2015) with its usual constants."""
        gradient = torch.cat([part.view(-1) for part in torch.autograd.grad(loss, self._parameters)])
        self.updates += 1
        count, (mean, square) = int(self.updates[0]), self._moments
        # The tiny terms keep unused inputs' moments from decaying into denormal numbers, which are very slow.
        mean.lerp_(gradient.add_(1e-20), 0.1)
        square.lerp_(gradient.square_().add_(1e-20), 0.001)
        rate = step_size * math.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        self._weights.addcdiv_(mean, square.sqrt().add_(1e-8), value=-rate)
