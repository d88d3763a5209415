# Each C file here is one libFuzzer program, which starts from the inputs in seeds/NAME/ or from those that
# seeds/NAME.sh makes.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS fuzz_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(fuzz_${name} "${source}")
  target_include_directories(fuzz_${name} PRIVATE ../src)
  target_link_libraries(fuzz_${name} PRIVATE librangekit rangekit_dependencies)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Opening a default model runs these over the whole globe, where tracing each comparison would take a second.
set_source_files_properties(../src/models/auto/global_grid.c ../src/grid/region.c TARGET_DIRECTORY rangekit_core
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
