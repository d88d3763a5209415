# What the tests of the Python and R packages need. `make test-bindings` creates .env-bindings/ from this file.
name: rangekit-bindings
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.14
  - pip
  - pytest
  - pandas
  - geopandas-base
  - pyogrio
  - pyproj
  - rasterio
  - scikit-learn >=1.9
  - r-base >=4.5
  - r-sf
  - r-terra
  - r-testthat
  - r-lintr
