# Linters, and the clang that builds the fuzz targets. `make lint` creates .env-lint/ from this file.
name: rangekit-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang=22
  - compiler-rt=22
  - llvm-openmp
  - ruff >=0.16
  - mypy >=2.3
  - numpy
