set(libraries bloomery_keys)
