# Another project, which takes Bloomery from an installation or from the git repository at SOURCE.
cmake_minimum_required(VERSION 3.21)
project(outside C CXX)

if(SOURCE)
  include(FetchContent)
  FetchContent_Declare(bloomery GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(bloomery)
else()
  find_package(bloomery 0.1 REQUIRED)
endif()

function(add_programs name source library)
  add_executable(${name}_shared ${source})
  add_executable(${name}_static ${source})
  target_link_libraries(${name}_shared PRIVATE bloomery::${library})
  target_link_libraries(${name}_static PRIVATE bloomery::${library}_static)
endfunction()

add_programs(c main.c bloomery)
add_programs(cpp main.cpp bloomery)
if(NOT SOURCE)
  add_programs(keys keys.c bloomery_keys)
endif()
