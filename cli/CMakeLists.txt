if(PKG_CONFIG_FOUND)
  pkg_check_modules(cli_libraries IMPORTED_TARGET GLOBAL hiredis jansson libarchive libutf8proc zlib)
endif()
find_library(CSV_LIBRARY csv)
if(NOT cli_libraries_FOUND OR NOT CSV_LIBRARY OR NOT TARGET bloomery_keys_static)
  message(STATUS "Skipping the command: it needs libbloomery_keys, hiredis, jansson, libarchive, libcsv and zlib")
  return()
endif()
find_package(Threads REQUIRED)

# Everything but main(), so that tests and the generator of the manual can link it.
file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c input/*.c redis/*.c stores/*.c)
list(FILTER sources EXCLUDE REGEX /main\\.c$)
add_library(bloomery_command OBJECT ${sources})
target_include_directories(bloomery_command PUBLIC .)
# Our own libraries are linked in, so the command runs from any prefix with no search path.
target_link_libraries(bloomery_command PUBLIC
  bloomery_keys_static bloomery_static PkgConfig::cli_libraries ${CSV_LIBRARY} Threads::Threads m)

add_executable(bloomery_cli main.c)
set_target_properties(bloomery_cli PROPERTIES OUTPUT_NAME bloomery)
target_link_libraries(bloomery_cli PRIVATE bloomery_command)
install(TARGETS bloomery_cli)
