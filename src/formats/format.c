#include "format.h"

#include "bytes.h"
#include "status.h"

/* RedisBloom's comes early: its first bytes are a count, which may look like any other's start. */
static const format *const formats[] = {&blm_native, &blm_redisbloom, &blm_guava, &blm_go,
                                        &blm_parquet};

const format *blm_find_format(bloomery_format id) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->id == id) {
            return formats[i];
        }
    }
    return NULL;
}

bloomery_status blm_recognise_format(const source *from, const format **found) {
    if (from->size == 0) {
        return FAIL(BLOOMERY_ERROR_NOT_A_FILTER, "not a filter: the file is empty");
    }
    uint8_t head[FORMAT_HEAD_BYTES] = {0};
    TRY(blm_read(from, 0, head, smaller(sizeof head, from->size)));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->recognises && formats[i]->recognises(head, from->size)) {
            *found = formats[i];
            return BLOOMERY_OK;
        }
    }
    return FAIL(BLOOMERY_ERROR_NOT_A_FILTER, "not a filter, or its first bytes are damaged");
}
