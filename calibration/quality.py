"""Fits the network that predicts a map's F1 from its areas and its species-level features."""

import numpy as np
import torch
from cases import Cases, get_layout
from expert_maps import Array
from network import Calibration, estimate_f1

HIDDEN_UNIT_COUNT = 12
STEP_COUNT = 600
# The logits of the calibrated rule's core, range and possible thresholds.
LEVEL_LOGITS = np.log([9, 1, 0.2])


def compute_quality_features(logits: Array, cases: Cases) -> Array:
    """Returns [case][rk_quality_feature], as rk_compute_quality_features does."""
    core, area, possible = (
        (cases.weights * (logits >= x)).sum((1, 2)) * cases.area_km2 for x in LEVEL_LOGITS
    )
    species = cases.features[:, 0, 0][:, get_layout().quality_indexes].astype(np.float32)
    return np.c_[core / (area + 1), area / (possible + 1), np.log1p(area), species]


def fit_quality(logits: Array, cases: Cases, case_weights: Array) -> Calibration:
    """`logits` are the range calibration's. It minimizes the weighted squared error of the F1."""
    torch.manual_seed(0)
    features = compute_quality_features(logits, cases)[case_weights > 0].astype(np.float32)
    targets = torch.from_numpy(estimate_f1(logits, cases)[case_weights > 0]).float()
    weights = torch.from_numpy(case_weights[case_weights > 0] / case_weights.sum()).float()
    limits = np.quantile(features, [0.001, 0.999], axis=0).T.astype(np.float32)
    mean, deviation = features.mean(0), features.std(0) + 1e-3
    inputs = torch.from_numpy((features.clip(*limits.T) - mean) / deviation)
    hidden, head = torch.nn.Linear(inputs.shape[1], HIDDEN_UNIT_COUNT), torch.nn.Linear(HIDDEN_UNIT_COUNT, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *head.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEP_COUNT)
    for _ in range(STEP_COUNT):
        predicted = head(hidden(inputs + 0.15 * torch.randn_like(inputs)).relu())[:, 0].sigmoid()
        optimizer.zero_grad()
        torch.autograd.backward(weights @ (predicted - targets).square())
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        first_layer = hidden.weight.numpy() / deviation
        output_layer = torch.cat([head.weight[0], head.bias]).numpy()
        return Calibration(limits, first_layer, hidden.bias.numpy() - first_layer @ mean, output_layer)
