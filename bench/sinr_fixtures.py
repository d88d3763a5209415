"""Writes files in SINR's published layout, with random content, for checkpoints.py and prior.py."""

import json
import subprocess
import sys
from pathlib import Path

import torch
from run import BENCH_DIRECTORY
from torch_sinr import BLOCK_COUNT, WIDTH, Sinr

CONVERTER = [sys.executable, BENCH_DIRECTORY.parent / "tools" / "convert_sinr.py"]


def run_command(*command: object) -> str:
    return subprocess.run(
        [str(argument) for argument in command], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def get_taxon_name(taxon: int) -> str:
    """Returns a species name for the id `taxon`. The names sort in a different order than the ids."""
    return "Virtualis " + "".join(chr(ord("a") + int(digit)) for digit in f"{taxon:07}"[::-1])


def write_checkpoint(
    directory: Path, taxon_ids: list[int], encoding: str = "sin_cos", input_count: int = 4
) -> Sinr:
    """Writes model.pt and taxa.json into `directory`, and returns the random network."""
    network = Sinr(len(taxon_ids)).eval()
    network.feats[0] = torch.nn.Linear(input_count, WIDTH)
    with torch.no_grad():
        # The initial weights give scores near 0.5 everywhere, which would hide errors.
        network.class_emb.weight *= 8
    params = {"class_to_taxa": taxon_ids, "input_enc": encoding, "num_filts": WIDTH, "depth": BLOCK_COUNT}
    torch.save({"params": params, "state_dict": network.state_dict()}, directory / "model.pt")
    taxa = [{"taxon_id": taxon, "latin_name": get_taxon_name(taxon)} for taxon in taxon_ids]
    (directory / "taxa.json").write_text(json.dumps(taxa))
    return network
