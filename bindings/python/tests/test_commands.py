"""Each function returns the same results as the program."""

import pickle

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rangekit
import rasterio
from geopandas.testing import assert_geodataframe_equal
from pandas.testing import assert_frame_equal


def read_csv(path, **options):
    return pd.read_csv(path, float_precision="round_trip", **options)


def test_map_of_a_data_frame_matches_the_program(example_directory, records):
    maps = rangekit.map(records)
    for name in ("model.safetensors", "species.csv"):
        assert (maps.folder / name).read_bytes() == (example_directory / "maps" / name).read_bytes()
    for layer in ("core", "possible", "habitat"):
        expected = gpd.read_file(example_directory / "maps/ranges.gpkg", layer=layer)
        assert_geodataframe_equal(getattr(maps, layer), expected)
    assert maps.ranges.crs.to_epsg() == 4326
    assert maps.run["rows_read"] == len(records)

    pickled, directory = pickle.dumps(maps), maps.folder
    del maps
    assert not directory.exists()
    assert_frame_equal(pickle.loads(pickled).species, read_csv(example_directory / "maps/species.csv"))


def test_fit_threshold_and_ranges_match_map(example_directory, records):
    model = rangekit.fit(records.to_numpy())
    thresholds, maps = rangekit.threshold(model, records), rangekit.Maps(example_directory / "maps")
    assert_geodataframe_equal(rangekit.ranges(model, thresholds), maps.ranges)
    assert_geodataframe_equal(rangekit.ranges(model, thresholds, level="habitat"), maps.habitat)


def test_predict_keeps_the_index_and_rows_without_coordinates(
    example_directory, records, run_rangekit, tmp_path
):
    model = example_directory / "maps/model.safetensors"
    run_rangekit(
        "predict", model, "--points", example_directory / "occurrences.csv", "-o", tmp_path / "scores.csv"
    )
    expected = read_csv(tmp_path / "scores.csv", index_col=0)
    assert_frame_equal(rangekit.predict(model, example_directory / "occurrences.csv"), expected)

    points = records[["longitude", "latitude"]].iloc[[200, 7, 100]].copy()
    points.loc[7] = np.nan
    scores = rangekit.predict(model, points)
    assert list(scores.index) == [200, 7, 100] and list(points.columns) == ["longitude", "latitude"]
    assert scores.loc[7].isna().all()
    assert (scores.loc[[200, 100]].to_numpy() == expected.iloc[[200, 100]].to_numpy()).all()


def test_evaluate_takes_projected_polygons(example_directory, run_rangekit, tmp_path):
    run_rangekit(
        "evaluate",
        example_directory / "maps/ranges.gpkg",
        "--truth",
        example_directory / "ranges.gpkg",
        "-o",
        tmp_path / "f1.csv",
    )
    expected, maps = read_csv(tmp_path / "f1.csv"), rangekit.Maps(example_directory / "maps")
    assert_frame_equal(rangekit.evaluate(maps, example_directory / "ranges.gpkg").scores, expected)
    result = rangekit.evaluate(maps.ranges, gpd.read_file(example_directory / "ranges.gpkg").to_crs(3857))
    assert result.means["f1"] == pytest.approx(expected["f1"].mean(), abs=0.005)
    assert "auroc" not in result.means


def test_assess_counts_cells_of_four_square_kilometres():
    points = np.array([[10.0, 45.0], [11.0, 45.0], [10.0, 46.0], [10.0, 46.0]])
    row = rangekit.assess(points, species_name="Aus bus").iloc[0]
    assert (row["species"], row["aoo_km2"]) == ("Aus bus", 12)


def test_models_save_and_load(example_directory, tmp_path):
    model = rangekit.Model.load(example_directory / "maps/model.safetensors")
    assert (model.kind, len(model.species), model.predictors) == ("auto", 3, [])
    model.save(tmp_path / "copy.safetensors")
    assert rangekit.Model.load(tmp_path / "copy.safetensors") == pickle.loads(pickle.dumps(model))
    with pytest.raises(OSError, match="exists"):
        model.save(tmp_path / "copy.safetensors")
    with pytest.raises(ValueError, match="not a rangekit model"):
        rangekit.Model.load(example_directory / "occurrences.csv")


def test_several_layers_with_rasterio_loaded(tmp_path):
    rows, columns = np.mgrid[:20, :20]
    grid = {"width": 20, "height": 20, "count": 1, "dtype": "float32", "crs": "EPSG:4326"}
    grid["transform"] = rasterio.Affine(0.5, 0, 20, 0, -0.5, 55)
    for name, values in {"north": -rows, "east": columns}.items():
        with rasterio.open(tmp_path / f"{name}.tif", "w", **grid) as raster:
            raster.write(values, 1)
    points = np.random.default_rng(1).uniform([21, 52], [24, 54], (30, 2))
    with rasterio.open(tmp_path / "east.tif") as east:
        layers = [tmp_path / "north.tif", east]
        model = rangekit.fit(points, layers=layers, model="logistic", background_size=300)
        path = rangekit.predict(model, layers=layers, output=tmp_path / "scores.tif")
    assert model.predictors == ["east", "north"]
    with rasterio.open(path) as raster:
        assert raster.read(1)[3, 4] > raster.read(1)[18, 18]


def test_maps_that_a_later_run_replaced_are_not_read(records, tmp_path):
    first = pickle.loads(pickle.dumps(rangekit.map(records, tmp_path, model="hull")))
    assert len(first.species) == 3
    rangekit.map(records, tmp_path, model="buffer", force=True)
    with pytest.raises(ValueError, match="a later run has replaced"):
        rangekit.evaluate(first, tmp_path / "ranges.gpkg")


def test_other_commands_take_maps(example_directory, records, tmp_path):
    maps = rangekit.Maps(example_directory / "maps")
    name, *point = records.iloc[100]
    assert name in rangekit.run("checklist", maps, at=point).table["species"].tolist()
    rangekit.run("plot", maps, species=name, output=tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_ranges_defaults_to_the_thresholds_of_maps(example_directory):
    maps = rangekit.Maps(example_directory / "maps")
    assert_geodataframe_equal(rangekit.ranges(maps, species=maps.species["species"][0]), maps.ranges[:1])


def test_an_open_dataset_is_read_with_its_current_values(tmp_path, monkeypatch):
    grid = {"width": 20, "height": 20, "count": 1, "dtype": "float32", "crs": "EPSG:4326"}
    grid["transform"] = rasterio.Affine(0.5, 0, 20, 0, -0.5, 55)
    east = np.mgrid[:20, :20][1]
    for directory, values in {"later": 19 - east, "now": east}.items():
        (tmp_path / directory).mkdir()
        monkeypatch.chdir(tmp_path / directory)
        with rasterio.open("temperature.tif", "w", **grid) as raster:
            raster.write(values, 1)
    points = np.random.default_rng(1).uniform([21, 52], [24, 54], (30, 2))
    model = rangekit.fit(points, layers="temperature.tif", model="bayes", background_size=300)
    now, later = (rangekit.predict(model, points, layers=tmp_path / name) for name in ("now", "later"))
    with rasterio.open("temperature.tif") as raster:
        monkeypatch.chdir(tmp_path / "later")
        assert_frame_equal(rangekit.predict(model, points, layers=raster), now)
    with rasterio.open(tmp_path / "now/temperature.tif", "r+") as raster:
        raster.write(19 - east, 1)
        assert_frame_equal(rangekit.predict(model, points, layers=raster), later)
