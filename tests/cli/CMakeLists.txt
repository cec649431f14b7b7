if(TARGET bloomery_command)
  bloomery_add_tests(bloomery_command)
endif()
