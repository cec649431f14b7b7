find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(bloomery_objects OBJECT ${sources})
target_include_directories(bloomery_objects PRIVATE . ../include)
target_include_directories(bloomery_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# Sizes come from floating point, and must not depend on whether the CPU fuses a multiply and an add.
target_compile_options(bloomery_objects PRIVATE -ffp-contract=off)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  set_source_files_properties(kernels/avx2.c PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
  set_source_files_properties(kernels/avx512.c PROPERTIES COMPILE_OPTIONS
    "${avx2_flags};-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl")
endif()

add_library(bloomery SHARED $<TARGET_OBJECTS:bloomery_objects>)
add_library(bloomery_static STATIC $<TARGET_OBJECTS:bloomery_objects>)
set_target_properties(bloomery PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(bloomery_static PROPERTIES OUTPUT_NAME bloomery)
foreach(library bloomery bloomery_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads m)
  add_library(bloomery::${library} ALIAS ${library})
endforeach()
