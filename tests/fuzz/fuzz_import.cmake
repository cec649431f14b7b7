set(options -max_len=2048)
