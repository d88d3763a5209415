pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../src)
target_compile_definitions(test_support PUBLIC RANGEKIT_PROGRAM="$<TARGET_FILE:rangekit>"
                                               TESTS_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC librangekit rangekit_dependencies PkgConfig::cmocka)
add_dependencies(test_support rangekit)

# Each test_*.c is one cmocka program.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(kernels/gpu)

# This fails to link if any object of the core needs a symbol from src/io, GDAL or cairo.
file(CONFIGURE OUTPUT core_only.c CONTENT "int main() {}\n")
add_executable(core_only "${CMAKE_CURRENT_BINARY_DIR}/core_only.c")
target_link_libraries(core_only PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,rangekit_core>")

# This fails to compile if two headers define one name.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ../include/*.h ../src/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" include_directives ${headers})
file(CONFIGURE OUTPUT all_headers.c CONTENT "${include_directives}")
add_library(all_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/all_headers.c")
target_include_directories(all_headers PRIVATE ../include ../src)
target_compile_options(all_headers PRIVATE -Wno-unused-function)
target_link_libraries(all_headers PRIVATE rangekit_dependencies)

foreach(page README docs/tutorial)
  add_test(NAME ${page}.md COMMAND "${PROJECT_SOURCE_DIR}/.ci/run-page" "${PROJECT_SOURCE_DIR}/${page}.md"
                                   "$<TARGET_FILE_DIR:rangekit>")
endforeach()
