"""The two IMCs of van Diggelen et al. (2020): `vanilla` trains whole networks, `reservoir` their output layers."""

from itertools import pairwise

import numpy as np
import torch

from firmware_bridge.backend import Reading
from firmware_bridge.units import Floats
from robot_runtime.description.robot import Robot
from robot_runtime.imc.controller import MAX_CORRECTION, Controller
from robot_runtime.storage.arrays import Arrays


class Network:
    """Two hidden ReLU layers as wide as the input, then tanh. Each robot of a batch has its own weights."""

    def __init__(self, inputs: int, outputs: int, batch: int, reservoir: bool, rng: np.random.Generator) -> None:
        self.layers = []
        for number, (fan_in, fan_out) in enumerate(pairwise((inputs, inputs, inputs, outputs))):
            is_output = number == 2
            # An output layer of zeros makes an untrained inverse model a pass-through.
            reach = 0.0 if is_output else 1 / np.sqrt(fan_in)
            trained = is_output or not reservoir
            drawn = (rng.uniform(-reach, reach, (batch, rows, fan_out)) for rows in (fan_in, 1))
            self.layers.append([torch.tensor(values, dtype=torch.float32, requires_grad=trained) for values in drawn])

    def __call__(self, *inputs: Floats) -> torch.Tensor:
        joined = np.concatenate(inputs, axis=-1, dtype=np.float32)
        signal = torch.from_numpy(joined.reshape(-1, 1, joined.shape[-1]))
        for weights, bias in self.layers[:-1]:
            signal = torch.baddbmm(bias, signal, weights).relu()
        weights, bias = self.layers[-1]
        return torch.baddbmm(bias, signal, weights).tanh()


class Networks(Controller):
    """The inverse model's output is a bounded correction to the reference.

    It learns by feedback error: a higher goal gives a higher angle, so the tracking error is its output's gradient.
    """

    def __init__(self, robot: Robot, batch: tuple[int, ...], reservoir: bool, seed: int) -> None:
        torch.set_num_threads(1)
        count, rng = len(robot.servos), np.random.default_rng(seed)
        self._models = {
            "inverse": Network(4 * count, count, int(np.prod(batch)), reservoir, rng),
            "forward": Network(3 * count, 2 * count, int(np.prod(batch)), reservoir, rng),
        }
        self._period, self._centre = robot.period, (robot.upper + robot.lower) / 2
        self._half_range, self._top_speed = (robot.upper - robot.lower) / 2, robot.motors.top_speed
        trained = [tensor for tensor in self._tensors().values() if tensor.requires_grad]
        self._adam = torch.optim.Adam(trained, lr=0.005, betas=(0.9, 0.99), eps=1e-6, weight_decay=0.001, fused=True)
        for tensor in trained:  # Adam would make these at its first step, too late to restore them
            moments = {name: torch.zeros_like(tensor) for name in ("exp_avg", "exp_avg_sq")}
            self._adam.state[tensor] = {"step": torch.zeros(()), **moments}
        self.begin()

    def begin(self) -> None:
        self._reference: Floats | None = None

    def correct(self, reference: Floats, reading: Reading, sent: Floats) -> Floats:
        measured = self._scaled(reading.position, reading.velocity)
        state = np.where(np.isnan(measured), self._scaled(sent, 0 * sent), measured)
        step = reference - (sent if self._reference is None else self._reference)
        wanted = self._scaled(reference, step / self._period)
        if self._reference is not None:
            wanted += self._review(self._reference, reading, measured, sent)
        self._output = self._models["inverse"](wanted, state)
        self._reference, self._state = reference, state
        return reference + MAX_CORRECTION * self._output.detach().numpy().reshape(reference.shape)

    def arrays(self) -> Arrays:
        tensors = self._tensors()
        for name, tensor in list(tensors.items()):
            tensors |= {f"{name}.{key}": value for key, value in self._adam.state.get(tensor, {}).items()}
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}

    def _review(self, reference: Floats, reading: Reading, measured: Floats, sent: Floats) -> Floats:
        """One Adam step for both models, on the tick that has just ended. Returns the prediction error."""
        predicted = self._models["forward"]((sent - self._centre) / self._half_range, self._state)
        errors = [predicted.detach().numpy().reshape(measured.shape) - measured]
        errors.append((reading.position - reference) / self._half_range * reading.powered)
        errors = [np.where(np.isnan(error), 0.0, error) for error in errors]
        if self.learning:
            outputs = [predicted, self._output]
            gradients = [
                torch.from_numpy(e.astype(np.float32)).view_as(o) for e, o in zip(errors, outputs, strict=True)
            ]
            self._adam.zero_grad()
            torch.autograd.backward(outputs, gradients)
            self._adam.step()
        return errors[0]

    def _scaled(self, angles: Floats, speeds: Floats) -> Floats:
        return np.concatenate([(angles - self._centre) / self._half_range, speeds / self._top_speed], axis=-1)

    def _tensors(self) -> dict[str, torch.Tensor]:
        return {
            f"{name}.{number}.{part}": tensor
            for name, network in self._models.items()
            for number, layer in enumerate(network.layers)
            for part, tensor in zip(("weights", "bias"), layer, strict=True)
        }
