"""Fits a calibration: a small network that is trained on each species' F1."""

from dataclasses import dataclass

import numpy as np
import torch
from cases import Cases, get_layout
from expert_maps import Array
from torch import Tensor


@dataclass(frozen=True)
class TrainingConfig:
    width: int
    member_count: int = 2  # the hidden units form this many networks, whose logits are averaged
    step_count: int = 3000
    cases_per_step: int = 64
    groups_per_case: int = 16
    learning_rate: float = 0.008
    weight_decay: float = 0.2
    # Features that are constant within a species could identify it, so they get more noise.
    species_noise: float = 0.2
    point_noise: float = 0.07
    no_layers_probability: float = 0.6
    f1_weight: float = 8
    seed: int = 0


@dataclass
class Calibration:
    """As rk_calibration in src/kernels/spatial.h."""

    limits: Array
    weights: Array
    biases: Array
    head: Array

    def compute_logits(self, features: Array) -> Array:
        clamped = torch.from_numpy(features).float().clamp(*torch.from_numpy(self.limits.T))
        hidden = (clamped @ torch.from_numpy(self.weights.T) + torch.from_numpy(self.biases)).relu()
        return (hidden @ torch.from_numpy(self.head[:-1])).numpy() + self.head[-1]


def compute_case_logits(calibration: Calibration, cases: Cases, has_layers: bool) -> Array:
    is_used = has_layers | (np.arange(cases.features.shape[-1]) < get_layout().has_niche)
    masked = Calibration(
        calibration.limits, calibration.weights * is_used, calibration.biases, calibration.head
    )
    logits = np.stack([masked.compute_logits(features) for features in cases.features])
    return np.where(cases.is_reachable, logits, -np.inf)


def estimate_f1(logits: Array, cases: Cases) -> Array:
    """Returns each case's F1 at a threshold of 0, estimated from its sampled points."""
    logits = np.where(cases.is_gridded[:, None, None], logits.max(2, keepdims=True), logits)
    predicted = cases.weights * (logits >= 0)
    expert_area = np.maximum((cases.weights * cases.is_inside).sum((1, 2)), 0.5)
    return 2 * (predicted * cases.is_inside).sum((1, 2)) / (predicted.sum((1, 2)) + expert_area)


class Standardizer:
    """An affine map to z-scores that folds into the first layer, and keeps absent niche features at 0."""

    def __init__(self, cases: Cases, case_weights: Array, config: TrainingConfig) -> None:
        indexes = np.random.default_rng(0).choice(len(case_weights), 3000, p=case_weights)
        sample = cases.features[indexes, :6].astype(np.float32)
        reachable = sample[cases.is_reachable[indexes, :6]]
        has_niche = get_layout().has_niche
        self.is_niche = np.arange(sample.shape[-1]) >= has_niche
        self.limits = np.quantile(reachable, [0.0005, 0.9995], axis=0).T.astype(np.float32)
        clamped = reachable.clip(*self.limits.T)
        mean, deviation = clamped.mean(0), clamped.std(0) + 1e-3
        is_constant = np.median(np.ptp(sample[:, :2], axis=(1, 2)), axis=0) == 0
        self.noise = np.where(is_constant, config.species_noise, config.point_noise).astype(np.float32)
        self.offset = np.where(self.is_niche, 0, -mean / deviation)
        self.matrix = np.diag(1 / deviation)
        if self.is_niche.any():
            niche = clamped[clamped[:, has_niche] > 0, has_niche + 1 :]
            self.matrix[has_niche:, has_niche:] = np.diag(np.r_[1, 1 / niche.std(0)])
            self.matrix[has_niche, has_niche + 1 :] = -niche.mean(0) / niche.std(0)
            self.noise[has_niche] = 0


def compute_loss(logits: Tensor, is_inside: Tensor, weights: Tensor, f1_weight: float) -> Tensor:
    """`logits` is [case][point][member]. The logarithm bounds the influence of species that fit badly."""
    labels = is_inside.expand_as(logits)
    entropy = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    predicted = weights * torch.sigmoid(logits)
    expert_area = (weights * is_inside).sum(1) + 0.02
    f1 = 2 * (predicted * is_inside).sum(1) / (predicted.sum(1) + expert_area)
    return (torch.log1p((weights * entropy).sum(1) / expert_area) - f1_weight * f1).mean()


def train_network(cases: Cases, case_weights: Array, config: TrainingConfig) -> Calibration:
    random = np.random.default_rng(config.seed)
    torch.manual_seed(config.seed)
    standardizer = Standardizer(cases, case_weights, config)
    matrix, offset = torch.from_numpy(standardizer.matrix), torch.from_numpy(standardizer.offset)
    feature_count, group_count = len(offset), cases.is_inside.shape[1]
    hidden = torch.nn.Linear(feature_count, config.width)
    heads = (0.15 * torch.randn(config.member_count, config.width // config.member_count)).requires_grad_()
    biases = torch.zeros(config.member_count, requires_grad=True)
    optimizer = torch.optim.AdamW(
        [*hidden.parameters(), heads, biases], weight_decay=config.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, config.learning_rate, total_steps=config.step_count
    )
    for rows in random.choice(
        len(case_weights), (config.step_count, config.cases_per_step, 1), p=case_weights
    ):
        batch = rows, random.integers(group_count, size=(len(rows), config.groups_per_case))
        has_layers = random.uniform(size=(len(rows), 1, 1, 1)) > config.no_layers_probability
        is_used = torch.from_numpy(has_layers | ~standardizer.is_niche)
        low, high = (is_used * limit for limit in torch.from_numpy(standardizer.limits.T))
        features = torch.from_numpy(cases.features[batch]).float().clamp_(low, high)
        noise = torch.randn(len(rows), 1, 1, feature_count) * torch.from_numpy(standardizer.noise) * is_used
        units = (features @ (matrix @ hidden.weight.T)).add_(hidden(offset + noise)).relu_()
        logits = units @ torch.block_diag(*heads).T + biases
        logits = torch.where(torch.from_numpy(cases.is_reachable[batch][..., None]), logits, -20)
        is_gridded = torch.from_numpy(cases.is_gridded[rows][..., None, None])
        logits = torch.where(is_gridded, logits.amax(2, True), logits).flatten(1, 2)
        is_inside, weights = (
            torch.from_numpy(values[batch]).float().flatten(1)[..., None]
            for values in (cases.is_inside, cases.weights)
        )
        weights = weights * group_count / config.groups_per_case
        optimizer.zero_grad()
        torch.autograd.backward(compute_loss(logits, is_inside, weights, config.f1_weight))
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        head = torch.cat([heads.flatten() / config.member_count, biases.mean()[None]])
        return Calibration(
            standardizer.limits, (hidden.weight @ matrix.T).numpy(), hidden(offset).numpy(), head.numpy()
        )


def fit_calibration(cases: Cases, case_weights: Array, config: TrainingConfig) -> Calibration:
    """Trains on the cases with a positive weight, and shifts the scores so that the best threshold is 0.5."""
    case_weights = case_weights / case_weights.sum()
    calibration = train_network(cases, case_weights, config)
    sample = cases[np.random.default_rng(0).choice(len(case_weights), 1500, p=case_weights)]
    logits = compute_case_logits(calibration, sample, has_layers=False)
    shifts = np.linspace(-1, 1, 9)
    parabola = np.polyfit(shifts, [estimate_f1(logits + shift, sample).mean() for shift in shifts], 2)
    calibration.head[-1] -= parabola[1] / (2 * parabola[0])
    return calibration
