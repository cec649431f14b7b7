cmake_minimum_required(VERSION 3.21)
project(bloomery VERSION 0.1.0 LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BLOOMERY_STRICT "Treat warnings as errors" OFF)
option(BLOOMERY_TESTS "Build the tests" OFF)
option(BLOOMERY_BENCHMARKS "Build the benchmarks" OFF)
set(BLOOMERY_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize= spells them")
set(BLOOMERY_CONDA "" CACHE PATH "A conda prefix that holds the benchmarks' and tests' peers")

include(GNUInstallDirs)
find_package(PkgConfig)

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

set(parts src keys cli integrations/leveldb integrations/pam integrations/redis
  integrations/varnish examples)
if(BLOOMERY_TESTS)
  enable_testing()
  list(APPEND parts tests)
endif()
if(BLOOMERY_BENCHMARKS)
  list(APPEND parts bench)
endif()
foreach(part IN LISTS parts)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
