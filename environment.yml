# What building and testing need. `make` creates .env/ from this file.
name: rangekit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=16
  - binutils
  - cmake >=4.4
  - ninja
  - pkg-config
  - libgdal-core >=3.13
  - proj >=9.9
  - h3 >=4.4
  - openblas=*=*openmp* # the pthreads build is several times slower inside our threads
  - sleef >=3.9
  - qhull
  - libarchive >=3.8
  - libiconv
  - libutf8proc >=2.11
  - zlib
  - openssl >=3.6
  - cairo >=1.18
  - freetype >=2.14
  - libpng
  - expat # this and the next are for cairo's pkg-config file
  - xorg-xorgproto
  - jansson >=2.15
  - popt
  - cmocka >=2
