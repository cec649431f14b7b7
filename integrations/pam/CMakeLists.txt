find_path(PAM_INCLUDE_DIR security/pam_ext.h)
find_library(PAM_LIBRARY pam)
if(NOT PAM_INCLUDE_DIR OR NOT PAM_LIBRARY OR NOT TARGET bloomery_keys)
  message(STATUS "Skipping pam_bloomery: it needs Linux-PAM and libbloomery_keys")
  return()
endif()

add_library(pam_bloomery MODULE pam_bloomery.c)
set_target_properties(pam_bloomery PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bloomery)
target_include_directories(pam_bloomery SYSTEM PRIVATE ${PAM_INCLUDE_DIR})
target_link_libraries(pam_bloomery PRIVATE bloomery_keys_static ${PAM_LIBRARY})
# It runs inside privileged programs, so it loads as little as it can and exports one function.
target_link_options(pam_bloomery PRIVATE LINKER:--as-needed,--exclude-libs=ALL,-z,now)
install(TARGETS pam_bloomery DESTINATION ${CMAKE_INSTALL_LIBDIR}/bloomery)
