# The GPU's own source, compiled as C against mocks of CUDA and cuBLAS.
add_library(gpu_mock OBJECT ${PROJECT_SOURCE_DIR}/cuda/cuda.c mock/runtime.c mock/cublas.c
                                ${PROJECT_SOURCE_DIR}/bench/gpu/problem.c)
target_include_directories(gpu_mock PUBLIC mock ${PROJECT_SOURCE_DIR}/bench/gpu ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gpu_mock PRIVATE -Wconversion)
target_link_libraries(gpu_mock PUBLIC librangekit rangekit_dependencies)
target_link_libraries(test_gpu_kernels PRIVATE gpu_mock)
target_link_libraries(test_gpu_jobs PRIVATE gpu_mock)

add_executable(gpu-check ${PROJECT_SOURCE_DIR}/bench/gpu/check.c ${PROJECT_SOURCE_DIR}/bench/gpu/reference.c)
target_compile_options(gpu-check PRIVATE -Wconversion)
target_link_libraries(gpu-check PRIVATE gpu_mock)
add_test(NAME gpu-check COMMAND gpu-check check 150 270 12)
