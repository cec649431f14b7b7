if(PKG_CONFIG_FOUND)
  pkg_check_modules(varnishapi QUIET varnishapi)
endif()
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT varnishapi_FOUND OR NOT Python3_FOUND)
  message(STATUS "Skipping the Varnish module: it needs libvarnishapi-dev and Python")
  return()
endif()

# Varnish's own tools write the glue for VCL and for varnishstat, which expects a config.h.
pkg_get_variable(vmodtool varnishapi vmodtool)
pkg_get_variable(vsctool varnishapi vsctool)
set(vcc ${CMAKE_CURRENT_SOURCE_DIR}/vmod_bloomery.vcc)
set(vsc ${CMAKE_CURRENT_SOURCE_DIR}/bloomery.vsc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${vcc} ${vsc} ${vmodtool})
file(CONFIGURE OUTPUT config.h CONTENT "")
execute_process(COMMAND ${Python3_EXECUTABLE} ${vmodtool} --strict ${vcc}
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${Python3_EXECUTABLE} ${vsctool} -ch ${vsc}
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
set(glue ${CMAKE_CURRENT_BINARY_DIR}/vcc_if.c ${CMAKE_CURRENT_BINARY_DIR}/VSC_bloomery.c)
set_source_files_properties(${glue} PROPERTIES COMPILE_OPTIONS "-w;-fvisibility=default")

# Varnish loads a copy of the module from its own folder, so the library is linked in.
add_library(vmod_bloomery MODULE vmod_bloomery.c ${glue})
target_include_directories(vmod_bloomery SYSTEM PRIVATE
  ${varnishapi_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vmod_bloomery PRIVATE bloomery_static m)
target_link_options(vmod_bloomery PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(vmod_bloomery PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bloomery)

install(TARGETS vmod_bloomery LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/bloomery)
install(FILES bloomery.vcl DESTINATION ${CMAKE_INSTALL_DATADIR}/bloomery)
