add_executable(prefix_match main.c router.c table.c)
target_link_libraries(prefix_match PRIVATE bloomery)
