# Defines bloomery::NAME and bloomery::NAME_static for each installed library. The core sorts first.
file(GLOB _bloomery_files "${CMAKE_CURRENT_LIST_DIR}/*-targets.cmake")
foreach(_bloomery_file IN LISTS _bloomery_files)
  include("${_bloomery_file}")
endforeach()
