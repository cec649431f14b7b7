if(TARGET pam_bloomery)
  bloomery_add_tests(bloomery_keys ${PAM_LIBRARY})
  add_dependencies(test_pam pam_bloomery)
  target_compile_definitions(test_pam PRIVATE MODULE_PATH="$<TARGET_FILE:pam_bloomery>")
  # The test stands in for pam_syslog.
  set_target_properties(test_pam PROPERTIES ENABLE_EXPORTS ON)
endif()
