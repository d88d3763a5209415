"""Writes the tutorial's data: invented records of two invented species, laid out as GBIF's simple download.

python tools/make_example_download.py examples/simulated-gbif.zip
"""

import math
import random
import sys
import zipfile

COLUMNS = [
    "gbifID",
    "datasetKey",
    "kingdom",
    "genus",
    "species",
    "taxonRank",
    "scientificName",
    "occurrenceStatus",
    "decimalLatitude",
    "decimalLongitude",
    "coordinateUncertaintyInMeters",
    "eventDate",
    "year",
    "basisOfRecord",
    "establishmentMeans",
]
WIDESPREAD, ENDEMIC = "Exemplum montanum", "Exemplum insulare"
NEW_GUINEA_HIGHLANDS = [
    (136.2, -3.9),
    (138.8, -4.2),
    (141.4, -5.1),
    (144.2, -5.9),
    (146.4, -7.1),
    (147.8, -9.0),
]
NEW_BRITAIN_HILLS = [(150.95, -5.65), (151.2, -5.45), (151.5, -5.25), (151.35, -5.35), (151.05, -5.5)]
OBSCURED_CELL_DEGREES, METRES_PER_DEGREE = 0.2, 111195

Row = dict[str, object]
rng = random.Random(1)


def make_record(species: str, longitude: float, latitude: float, **overrides: object) -> Row:
    year = rng.randint(1985, 2024)
    return {
        "datasetKey": "simulated",
        "kingdom": "Animalia",
        "genus": "Exemplum",
        "species": species,
        "taxonRank": "SPECIES",
        "scientificName": species,
        "occurrenceStatus": "PRESENT",
        "decimalLatitude": f"{latitude:.4f}",
        "decimalLongitude": f"{longitude:.4f}",
        "coordinateUncertaintyInMeters": rng.choice(["", 30, 250, 1000]),
        "eventDate": f"{year}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "year": year,
        "basisOfRecord": "HUMAN_OBSERVATION",
    } | overrides


def jitter_point(point: tuple[float, float], sigma_degrees: float) -> tuple[float, float]:
    return rng.gauss(point[0], sigma_degrees), rng.gauss(point[1], sigma_degrees)


def generate_widespread_records() -> list[Row]:
    rows = []
    for _ in range(110):
        segment, fraction = rng.randrange(len(NEW_GUINEA_HIGHLANDS) - 1), rng.random()
        (x0, y0), (x1, y1) = NEW_GUINEA_HIGHLANDS[segment : segment + 2]
        site = jitter_point((x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)), 0.22)
        rows += [make_record(WIDESPREAD, *jitter_point(site, 0.02)) for _ in range(rng.randint(1, 4))]
    rows += [
        make_record(WIDESPREAD, *jitter_point((145.6, -17.1), 0.05), establishmentMeans="introduced")
        for _ in range(6)
    ]
    rows += [make_record(WIDESPREAD, 0, 0, decimalLatitude="", decimalLongitude="") for _ in range(9)]
    rows += [make_record(WIDESPREAD, 145, -6.5, coordinateUncertaintyInMeters=600000) for _ in range(3)]
    return [*rows, make_record(WIDESPREAD, 147.2, -9.4, basisOfRecord="LIVING_SPECIMEN")]


def generate_endemic_records() -> list[Row]:
    rows = [make_record(ENDEMIC, *jitter_point(site, 0.012)) for site in NEW_BRITAIN_HILLS for _ in range(7)]
    diagonal = round(OBSCURED_CELL_DEGREES * METRES_PER_DEGREE * math.hypot(1, math.cos(math.radians(5.5))))
    for _ in range(6):
        point = rng.uniform(151.2, 151.4), rng.uniform(-5.6, -5.4)
        rows.append(make_record(ENDEMIC, *point, coordinateUncertaintyInMeters=diagonal))
    # A specimen that was given the coordinates of its museum, in Port Moresby.
    return [*rows, make_record(ENDEMIC, 147.19, -9.43, basisOfRecord="PRESERVED_SPECIMEN")]


if __name__ == "__main__":
    rows = [
        row | {"gbifID": number}
        for number, row in enumerate(generate_widespread_records() + generate_endemic_records(), 1)
    ]
    lines = [COLUMNS, *([str(row.get(column, "")) for column in COLUMNS] for row in rows)]
    with zipfile.ZipFile(sys.argv[1], "w") as archive:
        text = "".join("\t".join(line) + "\n" for line in lines)
        archive.writestr(zipfile.ZipInfo("simulated.csv"), text, zipfile.ZIP_DEFLATED)
