# Builds the example against an installed rangekit: cmake -S examples -B example -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(rangekit_example LANGUAGES C)

find_package(rangekit 0.1 REQUIRED)
add_executable(map_and_score map_and_score.c)
target_link_libraries(map_and_score PRIVATE rangekit::rangekit)
