set(sources integrations/redis/migration.c integrations/redis/persistence.c
  integrations/redis/pieces.c integrations/redis/server.c integrations/redis/value.c)
set(options -max_len=4096)
