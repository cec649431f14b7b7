pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

add_library(test_support STATIC support.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC bloomery PkgConfig::cmocka Threads::Threads m)
target_compile_definitions(test_support PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

add_custom_target(thread_tests)

# Makes each test_*.c of the calling folder a test, labelled with the folder's name. The target
# FOLDER_tests builds them, and thread_tests builds those that ThreadSanitizer runs.
function(bloomery_add_tests)
  get_filename_component(label ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_custom_target(${label}_tests)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label})
    add_dependencies(${label}_tests ${name})
    if(name MATCHES thread)
      add_dependencies(thread_tests ${name})
    endif()
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
