#include "thrift.h"

enum { MOST_DEPTH = 16 };

static void skip_bytes(thrift_reader *from, uint64_t count) {
    from->failed |= count > from->size - from->offset;
    from->offset += from->failed ? 0 : count;
}

static uint8_t next_byte(thrift_reader *from) {
    skip_bytes(from, 1);
    return from->failed ? 0 : from->bytes[from->offset - 1];
}

/* Seven bits a byte, lowest first; the top bit says that more follow. */
static uint64_t next_varint(thrift_reader *from) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = next_byte(from);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    from->failed = true;
    return 0;
}

int64_t blm_thrift_integer(thrift_reader *from) {
    uint64_t zigzag = next_varint(from);
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

bool blm_thrift_next_field(thrift_reader *from, thrift_field *field) {
    uint8_t byte = next_byte(from);
    if (byte == THRIFT_STOP) {
        return false;
    }
    field->type = byte % 16;
    field->id = (uint16_t)(byte / 16 ? field->id + byte / 16 : blm_thrift_integer(from));
    return true;
}

// NOLINTBEGIN(misc-no-recursion): values nest, and MOST_DEPTH bounds how far.
static void skip_value(thrift_reader *from, thrift_type type, unsigned depth);

/* A boolean field is all in its type, but a boolean element takes a byte. */
static void skip_element(thrift_reader *from, thrift_type type, unsigned depth) {
    skip_value(from, type == THRIFT_TRUE || type == THRIFT_FALSE ? THRIFT_I8 : type, depth);
}

static void skip_list(thrift_reader *from, unsigned depth) {
    uint8_t byte = next_byte(from);
    for (uint64_t left = byte / 16 < 15 ? byte / 16 : next_varint(from); left && !from->failed;
         left--) {
        skip_element(from, byte % 16, depth);
    }
}

static void skip_map(thrift_reader *from, unsigned depth) {
    uint64_t left = next_varint(from);
    for (uint8_t types = left ? next_byte(from) : 0; left && !from->failed; left--) {
        skip_element(from, types / 16, depth);
        skip_element(from, types % 16, depth);
    }
}

static void skip_value(thrift_reader *from, thrift_type type, unsigned depth) {
    from->failed |= depth > MOST_DEPTH;
    switch (type) {
    case THRIFT_TRUE:
    case THRIFT_FALSE:
        break;
    case THRIFT_I8:
        skip_bytes(from, 1);
        break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64:
        next_varint(from);
        break;
    case THRIFT_DOUBLE:
        skip_bytes(from, 8);
        break;
    case THRIFT_UUID:
        skip_bytes(from, 16);
        break;
    case THRIFT_BINARY:
        skip_bytes(from, next_varint(from));
        break;
    case THRIFT_LIST:
    case THRIFT_SET:
        skip_list(from, depth + 1);
        break;
    case THRIFT_MAP:
        skip_map(from, depth + 1);
        break;
    case THRIFT_STRUCT:
        for (thrift_field field = {0}; blm_thrift_next_field(from, &field);) {
            skip_value(from, field.type, depth + 1);
        }
        break;
    default:
        from->failed = true;
    }
}
// NOLINTEND(misc-no-recursion)

void blm_thrift_skip(thrift_reader *from, const thrift_field *field) {
    skip_value(from, field->type, 0);
}
