file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bloomery_redis MODULE ${sources})
target_link_libraries(bloomery_redis PRIVATE bloomery_static)
# The library is linked in and hidden, so the module is one file that exports one symbol.
target_link_options(bloomery_redis PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(bloomery_redis PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bloomery)
target_compile_definitions(bloomery_redis PRIVATE
  "MODULE_VERSION=(${PROJECT_VERSION_MAJOR} * 10000 + ${PROJECT_VERSION_MINOR} * 100 + ${PROJECT_VERSION_PATCH})")
# Redis refuses a module that has no execute permission, which Debian's CMake would take away.
install(TARGETS bloomery_redis LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/bloomery
  PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
