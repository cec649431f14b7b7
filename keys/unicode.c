#include "unicode.h"

#include "failure.h"

#include <utf8proc.h>

/* Takes one code point off the text. Negative if the bytes are not UTF-8. */
static int32_t next_code_point(span *text) {
    if (*text->start < 0x80) {
        return *text->start++;
    }
    int32_t code_point;
    utf8proc_ssize_t used =
        utf8proc_iterate(text->start, (utf8proc_ssize_t)span_size(*text), &code_point);
    if (used < 0) {
        return -1;
    }
    text->start += used;
    return code_point;
}

bool blm_is_utf8(span text) {
    while (!span_is_empty(text)) {
        if (next_code_point(&text) < 0) {
            return false;
        }
    }
    return true;
}

static uint8_t *put_unit(uint8_t *out, int32_t unit) {
    out[0] = (uint8_t)unit;
    out[1] = (uint8_t)(unit >> 8);
    return out + 2;
}

bool blm_to_utf16le(span text, uint8_t *out, size_t *size) {
    uint8_t *at = out;
    while (!span_is_empty(text)) {
        int32_t code_point = next_code_point(&text);
        if (code_point < 0) {
            return false;
        }
        if (code_point > 0xffff) {
            at = put_unit(at, 0xd800 | (code_point - 0x10000) >> 10);
            code_point = 0xdc00 | (code_point & 0x3ff);
        }
        at = put_unit(at, code_point);
    }
    *size = (size_t)(at - out);
    return true;
}

static bool is_mark(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
}

/* utf8proc sorts a run of marks in quadratic time. */
static bool has_too_many_marks(span text) {
    size_t run = 0;
    while (run <= BLOOMERY_MAX_COMBINING_MARKS &&
           run + span_size(text) / 2 > BLOOMERY_MAX_COMBINING_MARKS) {
        int32_t code_point = next_code_point(&text);
        if (code_point < 0) {
            return false;
        }
        run = is_mark(code_point) ? run + 1 : 0;
    }
    return run > BLOOMERY_MAX_COMBINING_MARKS;
}

bloomery_status blm_normalise(span text, letter_case letters, int32_t *work, size_t *size) {
    if (has_too_many_marks(text)) {
        return blm_keys_fail(BLOOMERY_ERROR_ARGUMENT, "more than %d combining marks in a row",
                             BLOOMERY_MAX_COMBINING_MARKS);
    }
    utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | (letters == FOLD_CASE ? UTF8PROC_CASEFOLD : 0);
    utf8proc_ssize_t room = (utf8proc_ssize_t)NORMALISING_ROOM(span_size(text));
    utf8proc_ssize_t length =
        utf8proc_decompose(text.start, (utf8proc_ssize_t)span_size(text), work, room, options);
    if (length < 0 || length >= room) {
        return bad_text("not valid UTF-8");
    }
    *size = (size_t)utf8proc_reencode(work, length, options);
    return BLOOMERY_OK;
}
