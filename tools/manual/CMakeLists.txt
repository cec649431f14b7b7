if(NOT TARGET bloomery_command)
  return()
endif()
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Skipping the man pages and completion: their generator cannot run here")
  return()
endif()

add_executable(write_manual main.c manual.c man.c bash.c fish.c zsh.c)
target_link_libraries(write_manual PRIVATE bloomery_command)

set(folder ${CMAKE_CURRENT_BINARY_DIR}/written)
add_custom_command(OUTPUT ${folder}/man1/bloomery.1 DEPENDS write_manual
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}/man1
  COMMAND write_manual ${folder}
  COMMENT "Writing the man pages and completion")
add_custom_target(manual ALL DEPENDS ${folder}/man1/bloomery.1)

install(DIRECTORY ${folder}/man1 TYPE MAN)
install(FILES ${folder}/bloomery DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${folder}/bloomery.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh searches the second folder under /usr; it searches the first everywhere else.
install(FILES ${folder}/_bloomery DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${folder}/_bloomery DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
