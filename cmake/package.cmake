# What find_package(bloomery) reads, and the .deb that cpack makes.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(bloomery-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/bloomery-config.cmake ${PROJECT_BINARY_DIR}/bloomery-config-version.cmake
  DESTINATION ${BLOOMERY_PACKAGE_FOLDER})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  install(DIRECTORY docs TYPE DOC)

  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Bloomery project")
  set(CPACK_PACKAGE_DESCRIPTION
    "The bloomery command, the C libraries with their headers, and the plug-ins.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION utils)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
