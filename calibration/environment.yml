# What fitting and validating the calibration need. `make calibration` creates .env-calibration/ from this file.
name: rangekit-calibration
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.13
  - pytorch-cpu >=2.14
  - pandas
  - pyogrio
  - rasterio
  - shapely
  - scipy
