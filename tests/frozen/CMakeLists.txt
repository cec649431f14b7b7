bloomery_add_tests()

# The portable kernel must give the same bytes and answers as the best one.
foreach(name test_frozen test_frozen_file)
  add_test(NAME ${name}_scalar COMMAND ${name})
  set_tests_properties(${name}_scalar PROPERTIES LABELS frozen ENVIRONMENT BLOOMERY_CPU=scalar)
endforeach()
