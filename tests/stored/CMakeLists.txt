bloomery_add_tests()
