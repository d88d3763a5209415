"""Tables round-trip through the program without loss."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rangekit
import rasterio

NAMES = ["=SUM(A1)", "'=x1", "007", "a1, b2", 'say "x1"', "Ñandú común", "鳥1", "-dash1", "semi;colon1"]


def test_doubles_and_names_round_trip():
    random = np.random.default_rng(1)
    points = random.uniform(-1, 1, (900, 2)) * [180, 90] * random.choice([1, 1e-4], (900, 1))
    table = pd.DataFrame({"species": NAMES * 100, "longitude": points[:, 0], "latitude": points[:, 1]})
    cleaned = rangekit.clean(table, trust_coordinates=True)
    assert sorted(cleaned.itertuples(index=False)) == sorted(table.itertuples(index=False))


def test_names_with_special_characters_work_as_selections_and_headers(tmp_path):
    table = {"species": NAMES, "longitude": np.arange(9.0) + 20, "latitude": np.full(9, 50.0)}
    model = rangekit.fit(table, model="buffer")
    assert sorted(model.species) == sorted(NAMES)
    assert list(rangekit.predict(model, table, species=NAMES)) == model.species
    assert list(rangekit.threshold(model, species="a1, b2")["species"]) == ["a1, b2"]
    (tmp_path / "sites.csv").write_text("country,lon,lat\nNA,17,-22\n001,20,50\n")
    assert list(rangekit.predict(model, tmp_path / "sites.csv").index) == ["NA", "001"]


def test_points_are_reprojected_and_stale_columns_ignored():
    # In EPSG:3857, x is the equator's radius times the longitude in radians.
    x, y = 6378137 * np.radians(20), 6378137 * np.arcsinh(np.tan(np.radians(50)))
    columns = {"species": ["Aus bus"], "Longitude": [1.0], "latitude": [2.0]}
    points = gpd.GeoDataFrame(columns, geometry=gpd.points_from_xy([x], [y]), crs=3857)
    assert list(rangekit.clean(points).iloc[0, 1:]) == pytest.approx([20, 50], abs=1e-9)
    with pytest.raises(ValueError, match="omit crs"):
        rangekit.clean(points, crs="EPSG:3857")
    plain = rangekit.clean({"species": ["Aus bus"], "x": [x], "y": [y]}, crs=points.crs)
    assert list(plain.iloc[0, 1:]) == pytest.approx([20, 50], abs=1e-9)


def test_dates_categories_and_missing_values_are_passed_to_the_filters():
    table = pd.DataFrame(
        {
            "species": pd.Categorical(["Aus bus", "Aus bus", None, "Aus bus", "Aus bus"]),
            "lon": pd.array([20, 21, 22, None, 24], "Int64"),
            "lat": np.float32(50.5),
            "date": pd.to_datetime(["2020-05-01", "1990-05-01", "2020-05-01", "2020-05-01", "2020-05-01"]),
            "presence": [True, True, True, True, False],
        }
    ).set_index("species")
    cleaned = rangekit.clean(table, years="2000-", bbox=(0, 40, 30.5, 60), drop_obscured=False)
    assert cleaned.to_numpy().tolist() == [["Aus bus", 20, 50.5]]
    assert len(rangekit.clean([table, table], keep=["absent", "zero"])) == 6


def test_index_levels_are_columns_but_not_predictors():
    table = pd.DataFrame({"species": "Aus bus", "presence": [1, 0, 1, 0], "x": range(20, 24), "y": 50})
    assert len(rangekit.clean(table.set_index(["species", "presence"]))) == 2
    sites = table.assign(soil=pd.Categorical([1, 2, 3, 3]), site=range(4)).set_index("site")
    model = rangekit.fit(sites, absences=sites, model="logistic")
    assert model.predictors == ["soil"]
    assert list(rangekit.predict(model, sites).iloc[:, 0]) == pytest.approx([1, 0, 0.5, 0.5], abs=1e-3)
    with pytest.raises(ValueError, match="soil is categorical here"):
        rangekit.fit(sites, background=sites.astype({"soil": int}), model="logistic")


def test_attribute_columns_do_not_override_point_geometry():
    columns = {"species": ["Aus bus"], "NS": "S", "lat_min": 30, "lon_min": 30, "tags": [{"a": [1]}]}
    points = gpd.GeoDataFrame(columns, geometry=gpd.points_from_xy([20], [50]), crs=4326)
    assert list(rangekit.clean(points).iloc[0, 1:]) == [20, 50]


@pytest.mark.parametrize("crs", [32633, rasterio.CRS.from_epsg(32633)])
def test_crs_may_be_an_epsg_code_or_a_rasterio_crs(crs):
    assert rangekit.clean({"x": [5e5], "y": [5e6]}, crs=crs)["longitude"][0] == pytest.approx(15)
