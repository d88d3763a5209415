# Run at installation: copies into `bundle` the libraries and data that the program `built` takes from
# `environment`. conda's libraries look for each other in their own directory, so they need no change.
cmake_policy(VERSION 4.4)
set(bundle "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${bundle}")
message(STATUS "Installing: ${bundle}")
file(REAL_PATH "${environment}" environment)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${built}" RESOLVED_DEPENDENCIES_VAR libraries)

file(REMOVE_RECURSE "${bundle}/lib" "${bundle}/share")
file(MAKE_DIRECTORY "${bundle}/lib")
foreach(library IN LISTS libraries)
  file(REAL_PATH "${library}" source)
  cmake_path(IS_PREFIX environment "${source}" is_in_environment)
  if(is_in_environment)
    # Plain files under the names that the loader asks for, since a Python wheel can hold no links.
    cmake_path(GET library FILENAME name)
    file(COPY_FILE "${source}" "${bundle}/lib/${name}")
    file(CHMOD "${bundle}/lib/${name}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  endif()
endforeach()
file(COPY "${environment}/share/proj" "${environment}/share/gdal" DESTINATION "${bundle}/share"
     NO_SOURCE_PERMISSIONS)
