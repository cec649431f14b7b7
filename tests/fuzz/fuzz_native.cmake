set(sources tests/faults/forgery.c)
set(options -max_len=2048)
