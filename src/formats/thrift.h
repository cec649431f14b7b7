/* As much of Thrift's compact protocol as Parquet's filter header needs. */
#ifndef BLOOMERY_THRIFT_H
#define BLOOMERY_THRIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum thrift_type {
    THRIFT_STOP,
    THRIFT_TRUE,
    THRIFT_FALSE,
    THRIFT_I8,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
    THRIFT_UUID
} thrift_type;

/* Once `failed` is set every read gives 0, so a caller need look only at the end. */
typedef struct thrift_reader {
    const uint8_t *bytes;
    size_t size, offset;
    bool failed;
} thrift_reader;

/* Start each struct with a zeroed one: a field's id counts from that of the last. */
typedef struct thrift_field {
    uint16_t id;
    thrift_type type;
} thrift_field;

/* False at the end of the struct. */
bool blm_thrift_next_field(thrift_reader *from, thrift_field *field);

int64_t blm_thrift_integer(thrift_reader *from);

void blm_thrift_skip(thrift_reader *from, const thrift_field *field);

#endif
