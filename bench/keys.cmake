set(libraries bloomery_keys)
if(NOT TARGET bloomery_keys)
  set(skip "it needs libbloomery_keys")
endif()
