set(BLOOMERY_EXPECTED_CPU "" CACHE STRING "The instruction set that must write the samples")

add_executable(write_samples write_samples.c)
target_link_libraries(write_samples PRIVATE test_support)

set(folder ${PROJECT_BINARY_DIR}/samples)
add_custom_target(samples
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
  COMMAND write_samples ${folder} ${BLOOMERY_EXPECTED_CPU})
add_dependencies(portable_tests samples)

# Tests the AVX-512 kernel's source on a CPU that has only AVX2. qemu does not emulate AVX-512.
option(BLOOMERY_EMULATE_AVX512 "Compile the AVX-512 kernel against SIMDe, and choose it" OFF)
if(BLOOMERY_EMULATE_AVX512)
  set(sources kernels/avx512.c kernels/dispatch.c formats/murmur3_avx512.c)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/)
  set_property(SOURCE ${sources} TARGET_DIRECTORY bloomery_objects
    PROPERTY COMPILE_OPTIONS -mavx2 -Wno-psabi -include ${CMAKE_CURRENT_SOURCE_DIR}/emulate_avx512.h)
endif()
