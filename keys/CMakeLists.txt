set(modules libutf8proc libidn2 nettle)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(keys_libraries QUIET ${modules})
endif()
if(NOT keys_libraries_FOUND)
  message(STATUS "Skipping libbloomery_keys: it needs utf8proc, libidn2 and nettle")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
bloomery_add_library(bloomery_keys DESCRIPTION "From text, passwords and URLs to Bloomery's keys"
  SOURCES ${sources} HEADERS ../include/bloomery_keys.h USES bloomery MODULES ${modules})
