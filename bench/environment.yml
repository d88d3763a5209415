# The peers that rangekit is timed beside. `make bench` creates .env-bench/ from this file.
name: rangekit-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.13
  - pytorch-cpu >=2.14
  - h3-py >=4
  - numpy
  - pandas
  - scikit-learn
  - r-ranger
  - r-dismo # provides maxent.jar
  - openjdk
  - jpype1
  - pyproj
  - shapely
  - pyogrio
  - rasterio
  - safetensors
