if(TARGET bloomery_keys)
  bloomery_add_tests(bloomery_keys)
endif()
