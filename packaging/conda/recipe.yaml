# rattler-build build --recipe packaging/conda --output-dir /tmp/channel
package:
  name: rangekit
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: win
  script:
    - cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build-conda --target installable
    - cmake --install build-conda

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
    - pkg-config
  host:
    - libgdal-core >=3.13
    - h3 >=4.4
    - openblas * *openmp*
    - llvm-openmp
    - sleef >=3.9
    - qhull
    - proj >=9.9
    - libarchive >=3.8
    - libiconv
    - libutf8proc >=2.11
    - zlib
    - openssl >=3.6
    - cairo >=1.18
    - fontconfig
    - freetype >=2.14
    - libpng
    - expat
    - xorg-xorgproto
    - jansson >=2.15
    - popt
  run:
    - libopenblas * *openmp*
    - ${{ pin_compatible("h3") }}

tests:
  - script:
      - rangekit simulate --species 2 --records 100 -o simulated
      - rangekit map simulated/occurrences.csv -o maps
  - package_contents:
      bin: [rangekit]
      lib: [rangekit]
      include: [rangekit/rangekit.h]

about:
  summary: Species occurrence records in, binary range maps out
  license: MIT
  license_file: LICENSE
