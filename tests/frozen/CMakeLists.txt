bloomery_add_tests()

# The ribbon's loops for older CPUs must pass too.
foreach(cpu scalar avx2)
  add_test(NAME test_frozen_${cpu} COMMAND test_frozen)
  set_tests_properties(test_frozen_${cpu} PROPERTIES LABELS frozen ENVIRONMENT BLOOMERY_CPU=${cpu})
endforeach()
