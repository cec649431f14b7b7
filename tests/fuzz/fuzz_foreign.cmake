set(seeds tests/formats/files/*/*.bin tests/formats/files/go/*.gob tests/formats/files/go/*.json)
set(options -max_len=2048)
