set(sources cli/quantity.c)
set(options -max_len=64)
