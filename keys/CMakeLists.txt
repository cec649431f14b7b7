set(modules libidn libpsl libutf8proc nettle)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(keys_libraries QUIET ${modules})
endif()
find_library(CSV_LIBRARY csv)
if(NOT keys_libraries_FOUND OR NOT CSV_LIBRARY)
  message(STATUS "Skipping libbloomery_keys: it needs libcsv, libidn, libpsl, nettle and utf8proc")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
bloomery_add_library(bloomery_keys DESCRIPTION "From text, passwords and URLs to Bloomery's keys"
  SOURCES ${sources} HEADERS ../include/bloomery_keys.h
  USES bloomery MODULES ${modules} LIBRARIES -lcsv)
