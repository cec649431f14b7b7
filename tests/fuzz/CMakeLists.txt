# Each fuzz_NAME.c is a libFuzzer target, and a test that fuzzes it for a while. A fuzz_NAME.cmake
# beside it may set these lists, with paths taken from the project's root:
#
#   sources    further files to compile in; their folders join the include path
#   libraries  further libraries to link
#   seeds      patterns of files to start from, beside those in tests/fuzz/seeds/NAME/
#   options    further options for libFuzzer
if(NOT BLOOMERY_SANITIZE MATCHES fuzzer)
  return()
endif()

set(BLOOMERY_FUZZ_SECONDS 10 CACHE STRING "How long each target is fuzzed")
add_custom_target(fuzz_tests)

function(copy_seeds patterns corpus)
  list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB seeds LIST_DIRECTORIES false CONFIGURE_DEPENDS ${patterns})
  file(MAKE_DIRECTORY ${corpus})
  foreach(seed IN LISTS seeds)
    file(SHA1 ${seed} digest)
    file(COPY_FILE ${seed} ${corpus}/${digest})
  endforeach()
endfunction()

function(add_fuzz_target target)
  set(sources "")
  set(libraries "")
  set(seeds "")
  set(options "")
  include(${CMAKE_CURRENT_SOURCE_DIR}/${target}.cmake OPTIONAL)
  string(REPLACE fuzz_ "" name ${target})
  list(APPEND seeds tests/fuzz/seeds/${name}/*)
  copy_seeds("${seeds}" ${PROJECT_BINARY_DIR}/corpus/${name})

  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  add_executable(${target} ${target}.c ${sources})
  target_include_directories(${target} PRIVATE ${folders})
  target_link_libraries(${target} PRIVATE ${libraries} bloomery)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_tests ${target})

  add_test(NAME ${target} WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
    COMMAND ${target} -max_total_time=${BLOOMERY_FUZZ_SECONDS} -timeout=20 ${options} corpus/${name})
  set_tests_properties(${target} PROPERTIES LABELS fuzz TIMEOUT 0)
endfunction()

file(GLOB files CONFIGURE_DEPENDS fuzz_*.c fuzz_*.cmake)
list(FILTER files INCLUDE REGEX "\\.c$")
foreach(file IN LISTS files)
  get_filename_component(target ${file} NAME_WE)
  add_fuzz_target(${target})
endforeach()
