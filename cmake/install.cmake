# The shared library, and what `cmake --install` puts under its prefix. Every path is relative to that prefix,
# so an installation can be moved.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

option(RANGEKIT_BUNDLE "Install private copies of the libraries and data found under CMAKE_PREFIX_PATH" OFF)

# Symbols are hidden unless a public header declares them.
file(CONFIGURE OUTPUT shared.c CONTENT "#include \"rangekit/rangekit.h\"\n")
add_library(rangekit_shared SHARED "${CMAKE_CURRENT_BINARY_DIR}/shared.c")
target_link_libraries(rangekit_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,librangekit,rangekit_core>")
target_include_directories(rangekit_shared INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(rangekit_shared PROPERTIES OUTPUT_NAME rangekit EXPORT_NAME rangekit
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(NOT APPLE)
  # GCC exports the locks of named OpenMP sections, whatever the visibility.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: rk_*; local: *; };\n")
  target_link_options(rangekit_shared PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
endif()

add_custom_target(installable)
add_dependencies(installable rangekit rangekit_shared manual)

install(TARGETS rangekit COMPONENT program)
install(FILES LICENSE TYPE DOC COMPONENT program)

install(DIRECTORY src/report/figure/fonts TYPE DOC COMPONENT program PATTERN *.ttf EXCLUDE)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME manual)
set(completions "${CMAKE_CURRENT_BINARY_DIR}/completions")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rangekit.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES "${completions}/rangekit.bash" DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES "${completions}/_rangekit" DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES "${completions}/rangekit.fish" DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS rangekit_shared EXPORT rangekit)
install(DIRECTORY include/rangekit TYPE INCLUDE)
install(EXPORT rangekit NAMESPACE rangekit:: FILE rangekit-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rangekit)
write_basic_package_version_file(rangekit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rangekit-config-version.cmake"
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rangekit)
file(RELATIVE_PATH pkgconfig_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
configure_file(cmake/rangekit.pc.in rangekit.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rangekit.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(RANGEKIT_BUNDLE)
  # A prefix of their own isolates them from every other program's GDAL, and lets PROJ find its data beside it.
  set(bundle "${CMAKE_INSTALL_LIBDIR}/rangekit")
  set(origin "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
  set_target_properties(rangekit PROPERTIES INSTALL_RPATH "${origin}/../${bundle}/lib")
  set_target_properties(rangekit_shared PROPERTIES INSTALL_RPATH "${origin}/rangekit/lib")
  install(CODE "
    set(built \"$<TARGET_FILE:rangekit>\")
    set(environment \"${CMAKE_PREFIX_PATH}\")
    set(bundle \"${bundle}\")
    set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
    include(\"${CMAKE_CURRENT_LIST_DIR}/bundle.cmake\")" COMPONENT program)

  # conda's compiler adds its own environment to each search path, where anyone might put libraries later.
  function(rangekit_keep_own_rpath target directory component)
    install(CODE "file(RPATH_SET
      FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${directory}/$<TARGET_FILE_NAME:${target}>\"
      NEW_RPATH \"$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},INSTALL_RPATH>>\")"
      COMPONENT ${component})
  endfunction()
  if(NOT APPLE)
    rangekit_keep_own_rpath(rangekit ${CMAKE_INSTALL_BINDIR} program)
    rangekit_keep_own_rpath(rangekit_shared ${CMAKE_INSTALL_LIBDIR} library)
  endif()
endif()
