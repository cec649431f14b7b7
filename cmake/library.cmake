# bloomery_add_library(NAME DESCRIPTION text SOURCES file... HEADERS file...
#                      [USES our_library] [MODULES pkg_config_module...] [LIBRARIES flag...])
#
# Makes the shared library NAME and the static one NAME_static from one set of objects,
# NAME_objects. Installs both with their headers, NAME.pc and their share of the CMake package.
function(bloomery_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;USES" "SOURCES;HEADERS;MODULES;LIBRARIES")
  if(arg_MODULES)
    pkg_check_modules(${name}_needs REQUIRED QUIET ${arg_MODULES})
  endif()

  add_library(${name}_objects OBJECT ${arg_SOURCES})
  target_include_directories(${name}_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${name}_objects SYSTEM PRIVATE ${${name}_needs_INCLUDE_DIRS})

  add_library(${name} SHARED $<TARGET_OBJECTS:${name}_objects>)
  add_library(${name}_static STATIC $<TARGET_OBJECTS:${name}_objects>)
  set_target_properties(${name}_static PROPERTIES OUTPUT_NAME ${name})
  set_target_properties(${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${BLOOMERY_ABI_VERSION})
  if(arg_USES)
    set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN) # finds it under any prefix
    target_link_libraries(${name} PUBLIC ${arg_USES})
    target_link_libraries(${name}_static PUBLIC ${arg_USES}_static)
  endif()
  foreach(library ${name} ${name}_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE ${${name}_needs_LDFLAGS} ${arg_LIBRARIES})
    add_library(bloomery::${library} ALIAS ${library})
  endforeach()

  install(FILES ${arg_HEADERS} TYPE INCLUDE)
  install(TARGETS ${name} ${name}_static EXPORT ${name}-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE bloomery:: DESTINATION ${BLOOMERY_PACKAGE_FOLDER})

  # The paths are relative to the .pc file, so that an installation can be moved.
  file(RELATIVE_PATH to_headers
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  string(JOIN " " private_flags ${${name}_needs_STATIC_LDFLAGS} ${arg_LIBRARIES})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
