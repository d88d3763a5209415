# Creates the conda environment and calls CMake. Plain CMake also works, against system libraries.
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
# The second directory has ar and objdump, which the system may lack.
WITH_ENV := PATH="$(CURDIR)/.env/bin:$(CURDIR)/.env/$(shell uname -m)-conda-linux-gnu/bin:$$PATH"
# R and an activated conda environment set these, which would mix their GDAL or OpenMP with ours.
unexport CFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH CMAKE_PREFIX_PATH \
  PKG_CONFIG_PATH CONDA_BUILD_SYSROOT CONDA_PREFIX PREFIX HOST
# nvcc rejects the environment's GCC 16 as its host compiler.
export NVCC_CCBIN ?= /usr/bin/g++

.PHONY: all cuda mpi install test test-report test-bindings sanitize fuzz lint format demo bench calibration accuracy geodata clean

all: .env/.ready
	@test -f build/build.ninja || $(WITH_ENV) cmake --preset release
	@$(WITH_ENV) cmake --build --preset release

# A newer compiler's warnings should not stop an installation. The packages ask for COMPONENT=program.
PREFIX ?= $(HOME)/.local
install: .env/.ready
	@test -f build/build.ninja || $(WITH_ENV) cmake --preset release --compile-no-warning-as-error
	@$(WITH_ENV) cmake --build --preset release --target installable
	@$(WITH_ENV) cmake --install build --prefix "$(PREFIX:~/%=$(HOME)/%)" $(COMPONENT:%=--component %)

# It configures again, in case the toolkit is newer than build/.
cuda: .env/.ready
	@$(WITH_ENV) cmake --preset release >/dev/null
	@$(WITH_ENV) cmake --build --preset release --target rangekit-cuda

mpi: .env/.ready-mpi
	@grep -qs '^RANGEKIT_MPI:BOOL=ON' build/CMakeCache.txt || $(WITH_ENV) cmake --preset release -DRANGEKIT_MPI=ON
	@$(WITH_ENV) cmake --build --preset release --target rangekit rangekit-mpi

test: all
	@$(WITH_ENV) ctest --preset release

test-bindings: all .env-bindings/.ready
	@bindings/check

# It needs Node.js and Chromium.
test-report: all
	@cd tests/report && npm install --engine-strict --no-package-lock --no-audit --no-fund --silent && npm run -s lint && npm test

sanitize: .env/.ready
	@test -f build-sanitize/build.ninja || $(WITH_ENV) cmake --preset sanitize
	@$(WITH_ENV) cmake --build --preset sanitize
	@$(WITH_ENV) ctest --preset sanitize

FUZZ_SECONDS := 600
fuzz: .env/.ready .env-lint/.ready
	@test -f build-fuzz/build.ninja || $(WITH_ENV) cmake --preset fuzz
	@$(WITH_ENV) cmake --build --preset fuzz
	fuzz/run $(FUZZ_SECONDS) $(FUZZ)

lint: all mpi .env-lint/.ready
	@.ci/lint

format: .env-lint/.ready
	@.ci/lint --format

demo: all
	build/rangekit simulate --species 20 --records 6000 -o demo/simulated --force
	build/rangekit map demo/simulated/occurrences.csv -o demo/maps --force
	build/rangekit evaluate demo/maps/ranges.gpkg --truth demo/simulated/ranges.gpkg
	@echo "demo/maps/ranges.gpkg contains maps of 20 simulated species. Open it in QGIS, R or Python."

bench: all .env-bench/.ready
	.env-bench/bin/python bench/run.py $(BENCH)

WITH_CALIBRATION := PROJ_DATA=.env-calibration/share/proj .env-calibration/bin/python
calibration: all .env-calibration/.ready
	$(WITH_CALIBRATION) calibration/fit.py

accuracy: all .env-calibration/.ready
	$(WITH_CALIBRATION) calibration/validate.py

# docs/geodata.md describes both input directories.
FERRET_DATA ?= /usr/share/ferret-vis/data
WITH_GEODATA := PATH="$(CURDIR)/.env-geodata/bin:$$PATH" PROJ_DATA=.env-geodata/share/proj
geodata: .env-geodata/.ready
	@test -n "$(TURNOVER_DATA)" || { echo "TURNOVER_DATA is not set; see docs/geodata.md." >&2; exit 1; }
	$(WITH_GEODATA) npm install --silent --no-save --prefix .env-geodata/npm world-atlas@2.0.2
	$(WITH_GEODATA) python tools/geodata/make_land.py .env-geodata/npm/node_modules/world-atlas/land-10m.json \
	  src/geodata/land.bin
	$(WITH_GEODATA) python tools/geodata/make_realms.py src/geodata
	$(WITH_GEODATA) python tools/geodata/make_grids.py "$(FERRET_DATA)" "$(TURNOVER_DATA)" src/geodata

clean:
	rm -rf build build-* demo

.env/.ready-mpi: | .env/.ready
	"$(CONDA)" install --yes --quiet --prefix "$(CURDIR)/.env" --override-channels --channel conda-forge \
	  --freeze-installed "openmpi>=5"
	@touch $@

.env/.ready: environment.yml
.env-lint/.ready: .ci/lint-environment.yml
.env-bindings/.ready: bindings/environment.yml
.env-bench/.ready: bench/environment.yml
.env-calibration/.ready: calibration/environment.yml
.env-geodata/.ready: tools/geodata/environment.yml
%/.ready:
	@test -n "$(CONDA)" || { echo "rangekit gets its compiler and libraries from conda-forge." \
	  "Install micromamba (https://mamba.readthedocs.io), mamba or conda, then run make again." >&2; exit 1; }
	rm -rf "$(CURDIR)/$*"
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$*" --file $^
	@touch $@
