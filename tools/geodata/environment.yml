# What rebuilding the embedded geodata needs. `make geodata` creates .env-geodata/ from this file.
name: rangekit-geodata
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.14
  - cartopy_offlinedata >=0.25
  - h5py
  - nodejs >=26
  - pandas
  - pvlib >=0.16
  - pyogrio
  - pytorch-cpu >=2.14
  - rasterio
  - scipy
  - shapely >=2.1
