# Each NAME.c or NAME.cpp here becomes bench_NAME. A NAME.cmake beside it may set `libraries`, or set
# `skip` to the reason why it cannot be built.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(Threads REQUIRED)

# The rival gets every advantage that a compiler can give it. The second build is for the race
# with our scalar kernel, and keeps to the CPU's baseline.
foreach(rival bench_boost bench_boost_baseline)
  add_library(${rival} STATIC harness/boost.cpp)
  target_include_directories(${rival} PRIVATE . ../include)
  target_include_directories(${rival} SYSTEM PRIVATE ${BLOOMERY_CONDA}/libboost-headers/include)
  target_compile_options(${rival} PRIVATE -O3 -DNDEBUG)
endforeach()
target_compile_options(bench_boost PRIVATE -march=native)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(bench_harness STATIC ${sources})
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC bloomery bloom Threads::Threads m)

function(add_benchmark source)
  get_filename_component(name ${source} NAME_WE)
  set(libraries bench_boost)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  if(skip)
    message(STATUS "Skipping the benchmark ${name}: ${skip}")
    return()
  endif()
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE bench_harness ${libraries})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS sources)
  add_benchmark(${source})
endforeach()
