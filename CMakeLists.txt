cmake_minimum_required(VERSION 4.4)
project(rangekit VERSION 0.1.0 LANGUAGES C)

if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "rangekit requires GCC 16 or Clang 22; found ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. "
                      "If this build directory predates an upgrade, run `make clean`.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)

include(cmake/dependencies.cmake)
include(cmake/kernels.cmake)

# Adds a static library of the C files under the given subdirectories of src/.
function(rangekit_add_library target)
  list(TRANSFORM ARGN REPLACE ".+" "src/\\0/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/src/kernels/simd/")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC include PRIVATE src)
  target_compile_definitions(${target} PRIVATE RK_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wconversion)
endfunction()

# The core computes on data in memory, and links no file format or graphics library.
rangekit_add_library(rangekit_core base options distributed kernels data grid geodata cleaning models
                                   thresholds ranges evaluation analysis simulate)
target_link_libraries(rangekit_core PRIVATE rangekit_core_dependencies)
rangekit_add_kernels(rangekit_core)

rangekit_add_library(librangekit io report commands)
set_target_properties(librangekit PROPERTIES OUTPUT_NAME rangekit)
target_link_libraries(librangekit PRIVATE rangekit_core rangekit_dependencies)

# The report's scripts, concatenated, as a fragment of an array initializer.
file(GLOB_RECURSE report_scripts CONFIGURE_DEPENDS src/report/html/page/*.js)
list(TRANSFORM report_scripts REPLACE ".+" "#embed \"\\0\" suffix(,)\n")
string(JOIN "" embed_directives ${report_scripts})
file(CONFIGURE OUTPUT generated/report_scripts.inc CONTENT "${embed_directives}")
target_include_directories(librangekit PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(rangekit ${program_sources})
target_compile_options(rangekit PRIVATE -Wconversion)
target_link_libraries(rangekit PRIVATE librangekit PkgConfig::popt)

option(RANGEKIT_MPI "Add the target rangekit-mpi" OFF)
if(RANGEKIT_MPI)
  include(cmake/mpi.cmake)
endif()

include(cmake/manual.cmake)
include(cmake/cuda.cmake)
include(cmake/install.cmake)

option(BUILD_TESTING "Build the tests and benchmarks" ON)
# The R package bundles the source without its tests.
if(BUILD_TESTING AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  enable_testing()
  add_subdirectory(tests)

  # Developers' programs, which use the library's private headers.
  foreach(source bench/rule_timer.c bench/step_timer.c calibration/features.c)
    string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1-\\2" name "${source}")
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE src)
    target_compile_options(${name} PRIVATE -Wconversion)
    target_link_libraries(${name} PRIVATE librangekit rangekit_dependencies)
  endforeach()

  # The program with another calibration, which calibration/validate.py fits without the species to be scored.
  set(trial_calibration "${CMAKE_BINARY_DIR}/trial_calibration.c")
  set_source_files_properties("${trial_calibration}" PROPERTIES GENERATED TRUE)
  add_executable(calibration-trial EXCLUDE_FROM_ALL ${program_sources} "${trial_calibration}")
  target_include_directories(calibration-trial PRIVATE src)
  target_link_libraries(calibration-trial PRIVATE librangekit rangekit_dependencies PkgConfig::popt)
endif()

option(RANGEKIT_FUZZ "Build the libFuzzer targets, which need clang" OFF)
if(RANGEKIT_FUZZ)
  add_subdirectory(fuzz)
endif()
