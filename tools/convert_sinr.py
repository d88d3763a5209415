"""Converts the pickled files that SINR's authors publish to files that rangekit reads.

    convert_sinr.py model.pt -o model.safetensors --taxa geo_prior_train_meta.json
    convert_sinr.py model.pt -o model.safetensors --taxa geo_prior_train_meta.json \\
        --layers bioclim_elevation_scaled.npy --layers-out sinr_layers.tif
    convert_sinr.py snt_res_5.npy -o snt.csv.gz --taxa geo_prior_train_meta.json

It needs torch 2.6 or later, numpy, safetensors and rasterio. It executes no code from its inputs.
"""

import argparse
import csv
import gzip
import hashlib
import json
import pickle
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import torch
from numpy.typing import NDArray
from safetensors.numpy import save

Tensors = dict[str, NDArray[Any]]

# In the published order. The prefix keeps WorldClim's own files, which are not standardised, from matching.
LAYER_NAMES = ["sinr_elev", *(f"sinr_bio_{number}" for number in range(1, 20))]
# For each input_enc: whether the network's inputs include the coordinates, and the layers.
ENCODINGS = {"sin_cos": (True, False), "env": (False, True), "sin_cos_env": (True, True)}
PUBLISHED_RECORD_CAP, NO_RECORD_CAP = 1000, 2**32 - 1


class NumpyObjectStub:
    """Replaces NumPy's arrays and dtypes, which a crafted pickle could use to access arbitrary memory."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.state = state


def decode_numeric_array(dtype: NumpyObjectStub, data: bytes) -> NDArray[Any]:
    """Returns `data` as an array of `dtype`. np.frombuffer rejects object dtypes, so this is safe."""
    return np.frombuffer(data, f"{dtype.state[1]}{dtype.arguments[0]}")


def unwrap_array(value: Any) -> Any:
    """Converts a NumpyObjectStub to an array, without converting its elements. Returns other values as is."""
    if not isinstance(value, NumpyObjectStub):
        return value
    _, shape, dtype, is_fortran_order, data = value.state
    if isinstance(data, list):
        return np.fromiter(data, object).reshape(shape)
    return decode_numeric_array(dtype, data).reshape(shape, order="F" if is_fortran_order else "C")


class RestrictedUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ("_reconstruct", "ndarray", "dtype"):
            return NumpyObjectStub
        if module.split(".")[0] == "numpy" and name == "scalar":
            return lambda dtype, data: decode_numeric_array(dtype, data).item()
        raise ValueError(f"it refers to {module}.{name}, which is not plain data, so it was not loaded")


def get_taxon_names(taxon_ids: list[int], taxa_path: Path | None) -> list[str]:
    """Returns the names that rangekit gives `taxon_ids` in records; the id itself if there is no name."""
    names = {}
    if taxa_path:
        names = {item["taxon_id"]: item["latin_name"] for item in json.loads(taxa_path.read_bytes())}
    name_counts = Counter(names.values())
    names = {taxon: name if name_counts[name] == 1 else f"{name} ({taxon})" for taxon, name in names.items()}
    unnamed = [str(taxon) for taxon in taxon_ids if taxon not in names]
    if taxa_path and unnamed:
        print(
            f"Not in {taxa_path}, so named by id ({len(unnamed)}): {', '.join(unnamed[:10])}", file=sys.stderr
        )
    return [names.get(taxon, str(taxon)) for taxon in taxon_ids]


def convert_layers(input_path: Path, output_path: Path) -> NDArray[np.float32]:
    """Writes the .npy layers as a GeoTIFF on the training grid, and returns predictor.summaries."""
    array = np.load(input_path, mmap_mode="r", allow_pickle=False)
    if array.ndim != 3 or array.shape[2] != len(LAYER_NAMES):
        raise ValueError(
            f"{input_path} has shape {array.shape}; expected (height, width, {len(LAYER_NAMES)})"
        )
    height, width, _ = array.shape
    # The centres of the corner cells, not their edges, lie on 180 and 90 degrees.
    cell_width, cell_height = 360 / (width - 1), 180 / (height - 1)
    transform = rasterio.Affine(cell_width, 0, -180 - cell_width / 2, 0, -cell_height, 90 + cell_height / 2)
    creation_options = {"tiled": True, "compress": "deflate", "interleave": "band"}
    summaries = []
    with rasterio.open(
        output_path,
        "w",
        "GTiff",
        width,
        height,
        len(LAYER_NAMES),
        "EPSG:4326",
        transform,
        "float32",
        **creation_options,
    ) as raster:
        for band, name in enumerate(LAYER_NAMES):
            values = np.nan_to_num(array[:, :, band].astype(np.float32))
            raster.write(values, band + 1)
            raster.set_band_description(band + 1, name)
            # A mean of 0 and a standard deviation of 1, since they are standardised already.
            summaries.append([0, 1, values.min(), values.max(), 0])
    return np.array(summaries, np.float32)


def extract_network_tensors(checkpoint: dict[str, Any], input_count: int) -> Tensors:
    params = checkpoint["params"]
    width = params["num_filts"]
    expected_shapes = {"feats.0.weight": (width, input_count), "feats.0.bias": (width,)}
    expected_shapes["class_emb.weight"] = (len(params["class_to_taxa"]), width)
    for layer in (
        f"feats.{2 + block}.w{sublayer}" for block in range(params["depth"]) for sublayer in (1, 2)
    ):
        expected_shapes |= {f"{layer}.weight": (width, width), f"{layer}.bias": (width,)}
    actual_shapes = {name: tuple(tensor.shape) for name, tensor in checkpoint["state_dict"].items()}
    mismatched_names = sorted(
        name
        for name in expected_shapes | actual_shapes
        if expected_shapes.get(name) != actual_shapes.get(name)
    )
    if mismatched_names:
        raise ValueError(f"tensors differ from the published network: {', '.join(mismatched_names)}")
    return {name: tensor.detach().float().numpy() for name, tensor in checkpoint["state_dict"].items()}


def save_model(
    tensors: Tensors, species: list[str], layers: list[str], settings: dict[str, str], path: Path
) -> None:
    """Writes a sinr model to `path`, in the format that docs/model-files.md describes."""
    checksummed_metadata = {
        "model": "sinr",
        "species": json.dumps(species),
        "predictors": json.dumps(layers),
        "settings": json.dumps(settings),
        "rangekit_version": "convert_sinr",
    }
    arrays = {name: np.ascontiguousarray(tensors[name]) for name in sorted(tensors)}
    checksum = hashlib.sha256("".join(f"{value}\n" for value in checksummed_metadata.values()).encode())
    for name, array in arrays.items():
        rows, columns = np.atleast_2d(array).shape
        checksum.update(f"{name} {array.dtype.kind.upper()}32 {rows} {columns}\n".encode())
    for array in arrays.values():
        checksum.update(array.tobytes())
    header = {"format": "rangekit-model", "format_version": "1", "sha256": checksum.hexdigest()}
    path.write_bytes(save(arrays, header | checksummed_metadata))


def convert_checkpoint(options: argparse.Namespace, output: Path, layers_output: Path) -> None:
    if torch.__version__ < "2.6":
        raise ValueError("torch before 2.6 can execute code in a checkpoint; upgrade torch")
    checkpoint = torch.load(options.input, map_location="cpu", weights_only=True)
    params = checkpoint["params"]
    if params["input_enc"] not in ENCODINGS:
        raise ValueError(f"its input_enc is {params['input_enc']}; expected one of {', '.join(ENCODINGS)}")
    has_coordinates, has_layers = ENCODINGS[params["input_enc"]]
    if has_layers != bool(options.layers):
        remedy = "give --layers bioclim_elevation_scaled.npy" if has_layers else "omit --layers"
        raise ValueError(f"its input_enc is {params['input_enc']}, so {remedy}")
    layers = LAYER_NAMES if has_layers else []
    tensors = extract_network_tensors(checkpoint, 4 * has_coordinates + len(layers))

    ids = [int(taxon) for taxon in params["class_to_taxa"]]
    names = get_taxon_names(ids, options.taxa)
    order = sorted(range(len(names)), key=lambda row: names[row].encode())
    tensors["class_emb.weight"] = tensors["class_emb.weight"][order]
    tensors["taxon.ids"] = np.array(ids, np.uint32)[order]
    record_cap = params.get("hard_cap_num_per_class", PUBLISHED_RECORD_CAP)
    tensors["sinr.recipe"] = np.array(
        [has_coordinates, record_cap if record_cap > 0 else NO_RECORD_CAP, 1], np.uint32
    )
    tensors["predictor.summaries"] = (
        convert_layers(options.layers, layers_output) if has_layers else np.zeros((0, 5), np.float32)
    )
    settings = {key: str(params[key]) for key in ("input_enc", "loss", "num_filts", "depth") if key in params}
    save_model(tensors, [names[row] for row in order], layers, settings, output)


def convert_truth(options: argparse.Namespace, output: Path) -> None:
    with options.input.open("rb") as file:
        version = np.lib.format.read_magic(file)
        (np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0)(
            file
        )
        truth = {
            key: unwrap_array(value)
            for key, value in dict(unwrap_array(RestrictedUnpickler(file).load()).item()).items()
        }
    names = get_taxon_names([int(taxon) for taxon in truth["taxa"]], options.taxa)
    points = np.asarray(truth["obs_locs"]).astype(str).tolist()
    with (gzip.open if output.suffix == ".gz" else open)(output, "wt", encoding="utf-8", newline="") as table:
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(["species", "longitude", "latitude", "present"])
        for name, rows, labels in zip(
            names, truth["loc_indices_per_species"], truth["labels_per_species"], strict=True
        ):
            writer.writerows(
                [name, *points[row], int(label > 0)]
                for row, label in zip(unwrap_array(rows), unwrap_array(labels), strict=True)
            )


def convert_input(options: argparse.Namespace, outputs: list[Path]) -> None:
    """Writes `outputs` atomically, by staging each in a hidden directory next to its destination."""
    with (
        tempfile.TemporaryDirectory(prefix=".", dir=outputs[0].parent) as first_staging_directory,
        tempfile.TemporaryDirectory(prefix=".", dir=outputs[-1].parent) as last_staging_directory,
    ):
        staged = [
            Path(first_staging_directory) / outputs[0].name,
            Path(last_staging_directory) / outputs[-1].name,
        ]
        if options.input.suffix == ".npy":
            convert_truth(options, staged[0])
        else:
            convert_checkpoint(options, *staged)
        for source, output in zip(staged, outputs, strict=False):
            source.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", type=Path, help="a .pt checkpoint, or snt_res_5.npy")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--taxa", type=Path, help="geo_prior_train_meta.json; without it, ids are the names")
    parser.add_argument(
        "--layers", type=Path, help="bioclim_elevation_scaled.npy, for a checkpoint with layers"
    )
    parser.add_argument(
        "--layers-out", type=Path, help="the GeoTIFF to write the layers to, for rangekit's --layers"
    )
    parser.add_argument("--force", action="store_true", help="replace earlier results")
    options = parser.parse_args()
    if bool(options.layers) != bool(options.layers_out) or (
        options.layers and options.input.suffix == ".npy"
    ):
        parser.error("--layers and --layers-out must be given together, and only with a checkpoint")
    outputs = [path for path in (options.output, options.layers_out) if path]
    for path in outputs:
        if path.exists() and not options.force:
            sys.exit(f"{path} exists; add --force to replace it")
    try:
        convert_input(options, outputs)
    except KeyError as missing_key:
        sys.exit(f"Cannot convert {options.input}: the expected key {missing_key} is missing")
    except (OSError, ValueError, TypeError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        sys.exit(f"Cannot convert {options.input}: {error}")


if __name__ == "__main__":
    main()
