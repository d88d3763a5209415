"""SINR and its full loss in PyTorch, with the published settings. Its only dependency is torch."""

import math

import torch
from torch import Tensor, nn

WIDTH, BLOCK_COUNT, DROPOUT = 256, 4, 0.5
RECORD_CAP, BATCH_SIZE, EPOCHS, LEARNING_RATE, DECAY = 1000, 2048, 10, 0.0005, 0.98
POSITIVE_WEIGHT, LOG_EPSILON = 2048, 1e-5


class ResidualBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.w1, self.w2 = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.w2(self.dropout(self.w1(features).relu_())).relu_()


class Sinr(nn.Module):
    def __init__(self, species_count: int) -> None:
        super().__init__()
        self.feats = nn.Sequential(
            nn.Linear(4, WIDTH), nn.ReLU(inplace=True), *(ResidualBlock() for _ in range(BLOCK_COUNT))
        )
        self.class_emb = nn.Linear(WIDTH, species_count, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.class_emb(self.feats(inputs)).sigmoid()


def encode_coordinates(points: Tensor) -> Tensor:
    angles = math.pi * torch.stack([points[:, 0] / 180, points[:, 1] / 90], dim=1)
    return torch.cat([angles.sin(), angles.cos()], dim=1).float()


def sample_random_points(count: int) -> Tensor:
    longitude, sine_latitude = (2 * torch.rand(count, 2) - 1).unbind(1)
    return torch.stack([180 * longitude, sine_latitude.asin().rad2deg()], dim=1)


def compute_full_loss(model: Sinr, inputs: Tensor, species: Tensor) -> Tensor:
    record_count = len(species)
    scores = model(torch.cat([inputs, encode_coordinates(sample_random_points(record_count))]))
    presence_scores = scores[torch.arange(record_count), species]
    # Sum the absence loss over all scores, then subtract the terms of the scores that are presences.
    absence_loss = (
        -torch.log(1 + LOG_EPSILON - scores).sum() + torch.log(1 + LOG_EPSILON - presence_scores).sum()
    )
    presence_loss = -torch.log(presence_scores + LOG_EPSILON).sum()
    return (absence_loss + POSITIVE_WEIGHT * presence_loss) / (record_count * scores.shape[1])
