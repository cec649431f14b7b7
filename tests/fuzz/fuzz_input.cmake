set(sources cli/quantity.c cli/report.c cli/redis/address.c cli/input/block.c cli/input/cutter.c
  cli/input/gzip.c cli/input/recode.c cli/input/source.c cli/input/table.c)
set(libraries csv utf8proc z)
set(options -max_len=2048 -close_fd_mask=2)
