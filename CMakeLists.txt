cmake_minimum_required(VERSION 3.21)
file(STRINGS include/bloomery.h version REGEX "define BLOOMERY_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(bloomery VERSION ${version} DESCRIPTION "Fast Bloom filters whose error rates hold"
  LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BLOOMERY_STRICT "Treat warnings as errors" OFF)
option(BLOOMERY_TESTS "Build the tests" OFF)
option(BLOOMERY_BENCHMARKS "Build the benchmarks" OFF)
set(BLOOMERY_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize= spells them")
set(BLOOMERY_CONDA "" CACHE PATH "A folder of conda prefixes that hold the benchmarks' peers")

include(GNUInstallDirs)
include(cmake/library.cmake)
find_package(PkgConfig)

set(BLOOMERY_ABI_VERSION 0) # the soname's number, which changes only when the ABI breaks
set(BLOOMERY_PACKAGE_FOLDER ${CMAKE_INSTALL_LIBDIR}/cmake/bloomery)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  $<$<BOOL:${BLOOMERY_STRICT}>:-Werror>)
if(BLOOMERY_SANITIZE)
  add_compile_options(-fsanitize=${BLOOMERY_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BLOOMERY_SANITIZE})
endif()

add_subdirectory(src)
include(cmake/package.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  # A project that embeds this one builds the core, and of the rest only what it asks for.
  foreach(part keys cli integrations/leveldb)
    add_subdirectory(${part} EXCLUDE_FROM_ALL)
  endforeach()
  return()
endif()

if(BLOOMERY_TESTS)
  enable_testing()
endif()
foreach(part keys cli tools/manual integrations/leveldb integrations/pam integrations/prometheus
    integrations/redis integrations/varnish examples)
  add_subdirectory(${part})
endforeach()
if(BLOOMERY_TESTS)
  add_subdirectory(tests)
endif()
if(BLOOMERY_BENCHMARKS)
  add_subdirectory(bench)
endif()
