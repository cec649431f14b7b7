find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "Bloomery needs xxhash.h, version 0.8 or later (Debian: libxxhash-dev)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
bloomery_add_library(bloomery DESCRIPTION ${PROJECT_DESCRIPTION}
  SOURCES ${sources} HEADERS ../include/bloomery.h LIBRARIES -pthread -lm)
install(DIRECTORY ../include/bloomery TYPE INCLUDE)

target_include_directories(bloomery_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# Sizes come from floating point, and must not depend on whether the CPU fuses a multiply and an add.
target_compile_options(bloomery_objects PRIVATE -pthread -ffp-contract=off -falign-functions=32)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  set_source_files_properties(kernels/avx2.c ribbon/avx2.c formats/murmur3_avx2.c
    layouts/progression_avx2.c PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set_source_files_properties(kernels/avx512.c formats/murmur3_avx512.c
    PROPERTIES COMPILE_OPTIONS "${avx512_flags}")
  set_source_files_properties(ribbon/avx512.c
    PROPERTIES COMPILE_OPTIONS "${avx512_flags};-mavx512vpopcntdq")
endif()
