find_package(OpenMP REQUIRED)
find_package(GDAL 3.13 CONFIG REQUIRED)
# The C library has an iconv, but conda's header names that of GNU libiconv.
find_library(Iconv_LIBRARY iconv)
if(Iconv_LIBRARY)
  set(Iconv_IS_BUILT_IN FALSE)
else()
  unset(Iconv_LIBRARY CACHE)
endif()
find_package(Iconv REQUIRED)
find_package(PROJ 9.9 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(h3 4.4 CONFIG REQUIRED)
# H3's config names a libm on its packager's machine.
set_target_properties(h3::h3 PROPERTIES INTERFACE_LINK_LIBRARIES m)

find_package(PkgConfig REQUIRED)
foreach(package cairo fontconfig freetype2 jansson libarchive libcrypto libpng libutf8proc openblas popt qhull_r sleef)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

add_library(rangekit_core_dependencies INTERFACE)
target_link_libraries(rangekit_core_dependencies INTERFACE
  OpenMP::OpenMP_C PROJ::proj h3::h3 ZLIB::ZLIB m PkgConfig::openblas PkgConfig::qhull_r PkgConfig::sleef)

add_library(rangekit_dependencies INTERFACE)
target_link_libraries(rangekit_dependencies INTERFACE
  rangekit_core_dependencies GDAL::GDAL Iconv::Iconv PkgConfig::libarchive PkgConfig::libutf8proc
  PkgConfig::jansson PkgConfig::libcrypto PkgConfig::cairo PkgConfig::fontconfig PkgConfig::freetype2
  PkgConfig::libpng ${CMAKE_DL_LIBS})
