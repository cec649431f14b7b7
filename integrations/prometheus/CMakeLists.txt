install(FILES bloomery.rules.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/bloomery)
