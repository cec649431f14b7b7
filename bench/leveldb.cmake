set(libraries bloomery_leveldb)
if(NOT TARGET bloomery_leveldb)
  set(skip "it needs LevelDB")
endif()
