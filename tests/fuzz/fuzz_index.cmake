set(seeds tests/monitor/files/*.index)
set(options -max_len=16384)
