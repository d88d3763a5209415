# build/rangekit-cuda, wherever nvcc is found. Its rk_gpu overrides the library's stub.

# nvcc selects its own host compiler, which NVCC_CCBIN overrides.
find_package(CUDAToolkit 13 QUIET)
if(CUDAToolkit_FOUND)
  add_custom_command(
    OUTPUT cuda.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --options-file cuda/nvcc-options -arch=all-major
            -Xcompiler -fPIC -MD -MF ${CMAKE_BINARY_DIR}/cuda.d -c cuda/cuda.c -o ${CMAKE_BINARY_DIR}/cuda.o
    DEPENDS cuda/cuda.c cuda/nvcc-options
    DEPFILE ${CMAKE_BINARY_DIR}/cuda.d
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  add_executable(rangekit-cuda EXCLUDE_FROM_ALL ${program_sources} cuda.o)
  target_link_libraries(rangekit-cuda PRIVATE librangekit PkgConfig::popt CUDA::cublas CUDA::cudart)
else()
  add_custom_target(rangekit-cuda
    COMMAND ${CMAKE_COMMAND} -E echo "rangekit-cuda requires nvcc of CUDA 13 or later on the PATH, and a host g++ that it supports in NVCC_CCBIN."
    COMMAND ${CMAKE_COMMAND} -E false)
endif()
