find_path(LEVELDB_INCLUDE_DIR leveldb/c.h)
find_library(LEVELDB_LIBRARY leveldb)
if(NOT LEVELDB_INCLUDE_DIR OR NOT LEVELDB_LIBRARY)
  message(STATUS "Skipping libbloomery_leveldb: it needs LevelDB")
  return()
endif()

bloomery_add_library(bloomery_leveldb DESCRIPTION "A filter policy for LevelDB"
  SOURCES policy.c HEADERS ../../include/bloomery_leveldb.h
  USES bloomery LIBRARIES ${LEVELDB_LIBRARY})
target_include_directories(bloomery_leveldb_objects SYSTEM PRIVATE ${LEVELDB_INCLUDE_DIR})

# Whoever uses the policy calls LevelDB too.
foreach(library bloomery_leveldb bloomery_leveldb_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${LEVELDB_INCLUDE_DIR}>)
  target_link_libraries(${library} INTERFACE ${LEVELDB_LIBRARY})
endforeach()
