bloomery_add_tests()

# The ribbon's portable loops must pass too.
add_test(NAME test_frozen_scalar COMMAND test_frozen)
set_tests_properties(test_frozen_scalar PROPERTIES LABELS frozen ENVIRONMENT BLOOMERY_CPU=scalar)
