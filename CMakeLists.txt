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

# Installed programs find the libraries under any prefix, with no call to ldconfig.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/${to_libraries})

# A project that embeds this one builds the core, and of the rest only what it asks for.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(on_demand EXCLUDE_FROM_ALL)
endif()

function(add_parts)
  foreach(part IN LISTS ARGN)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
      add_subdirectory(${part} ${on_demand})
    endif()
  endforeach()
endfunction()

add_subdirectory(src)
include(cmake/package.cmake)
add_parts(keys cli integrations/leveldb)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/manual)
  set(CMAKE_INSTALL_RPATH $ORIGIN/..) # plug-ins lie in lib/bloomery
  add_parts(integrations/pam integrations/prometheus integrations/redis integrations/varnish
    examples)
endif()
if(BLOOMERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BLOOMERY_BENCHMARKS)
  add_parts(bench)
endif()
