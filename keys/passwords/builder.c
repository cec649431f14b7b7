/* Lists of passwords and of their hashes, into one filter. */
#include "failure.h"
#include "rows.h"
#include "unicode.h"

#include <stdlib.h>

enum { PENDING_HASHES = 1024, TALLIES = BLOOMERY_TALLY_RANGES + 1 };

/* A filter, and the hashes that wait to be added to it in one batch. */
typedef struct target {
    bloomery_filter *filter;
    bloomery_key_type type;
    size_t pending;
    password_hash hashes[PENDING_HASHES];
    bloomery_key keys[PENDING_HASHES];
} target;

typedef struct list {
    enum { UNDECIDED, HASHES, LOOKS_PLAIN, IS_PLAIN } holds;
    uint32_t range;
    row_form form;
    uint64_t lines; /* that looked plain, */
    uint64_t lines_like_hashes;
} list;

struct bloomery_password_builder {
    /* Plain passwords may come before the list that decides between SHA-1 and NTLM, and from a
     * pipe. Until then they go to a filter of each type; then the other filter is freed. */
    target sha1;
    target ntlm;
    list list;
    uint64_t min_count;
    uint64_t tallies[TALLIES];
    uint8_t seen_ranges[BLOOMERY_PASSWORD_RANGES / 8];
};

/* ---- Targets --------------------------------------------------------------------------------- */

static bloomery_status open_target(target *to, bloomery_key_type type, bloomery_options options) {
    to->type = options.key_type = type;
    for (size_t i = 0; i < PENDING_HASHES; i++) {
        to->keys[i] = (bloomery_key){&to->hashes[i], hash_size(type)};
    }
    return from_core(bloomery_create(&to->filter, &options));
}

static void close_target(target *to) {
    bloomery_free(to->filter);
    to->filter = NULL;
}

/* An overfull filter would refuse good passwords, so that warning is a failure here. */
static bloomery_status flush(target *to) {
    bloomery_status status = from_core(bloomery_add_many(to->filter, to->keys, to->pending));
    to->pending = 0;
    return status == BLOOMERY_OVER_CAPACITY ? BLOOMERY_ERROR_FULL : status;
}

/* Keeps the hashes that were just written after the pending ones. */
static bloomery_status keep_hashes(target *to, size_t count) {
    to->pending += count;
    return to->pending + MOST_PASSWORD_FORMS > PENDING_HASHES ? flush(to) : BLOOMERY_OK;
}

static target *target_for(bloomery_password_builder *builder, bloomery_key_type type) {
    return type == BLOOMERY_KEYS_PASSWORD_SHA1 ? &builder->sha1 : &builder->ntlm;
}

/* ---- Lists of hashes ------------------------------------------------------------------------- */

static void count_range(bloomery_password_builder *builder, uint32_t range) {
    uint8_t bit = (uint8_t)(1 << range % 8);
    builder->tallies[BLOOMERY_TALLY_RANGES] += (builder->seen_ranges[range / 8] & bit) == 0;
    builder->seen_ranges[range / 8] |= bit;
}

static bloomery_status begin_hashes(bloomery_password_builder *builder, span first_line) {
    row_form *form = &builder->list.form;
    bloomery_status status = blm_form_of_row(first_line, builder->list.range, form);
    if (status < 0) {
        return status;
    }
    if (target_for(builder, form->type)->filter == NULL) {
        return bad_text("both SHA-1 and NTLM hashes, where a filter holds one or the other");
    }
    close_target(form->type == BLOOMERY_KEYS_PASSWORD_SHA1 ? &builder->ntlm : &builder->sha1);
    if (form->range != NO_RANGE) {
        count_range(builder, form->range);
    }
    builder->list.holds = HASHES;
    return BLOOMERY_OK;
}

static bloomery_status add_row(bloomery_password_builder *builder, span line) {
    target *to = target_for(builder, builder->list.form.type);
    uint64_t count;
    bloomery_status status =
        blm_parse_row(&builder->list.form, line, &to->hashes[to->pending], &count);
    if (status < 0) {
        return span_is_empty(trim_blanks(line)) ? BLOOMERY_OK : status;
    }
    bool is_kept = count >= builder->min_count;
    builder->tallies[is_kept ? BLOOMERY_TALLY_HASHES : BLOOMERY_TALLY_TOO_RARE]++;
    return keep_hashes(to, is_kept);
}

/* ---- Plain lists ----------------------------------------------------------------------------- */

static bloomery_status add_password_to(target *to, span password) {
    if (to->filter == NULL) {
        return BLOOMERY_OK;
    }
    return keep_hashes(to, blm_hash_password(to->type, password, &to->hashes[to->pending]));
}

static bloomery_status add_password(bloomery_password_builder *builder, span password) {
    if (span_size(password) > BLOOMERY_MAX_PASSWORD_BYTES) {
        builder->tallies[BLOOMERY_TALLY_TOO_LONG]++;
        return BLOOMERY_OK;
    }
    builder->tallies[BLOOMERY_TALLY_PLAIN]++;
    builder->tallies[BLOOMERY_TALLY_NOT_UTF8] += !blm_is_utf8(password);
    builder->tallies[BLOOMERY_TALLY_SPACED] +=
        is_blank(password.start[0]) || is_blank(password.end[-1]);
    bloomery_status status = add_password_to(&builder->sha1, password);
    return status < 0 ? status : add_password_to(&builder->ntlm, password);
}

/* Some people do use a hash for a password. But a row with a count, or mostly hashes, means that a
 * list of hashes follows a title or another list; hashing those again would lose them all. */
static bool holds_stray_hashes(list *plain, span line) {
    plain->lines++;
    if (!blm_looks_like_hash(line)) {
        return false;
    }
    row_form form;
    password_hash hash;
    uint64_t count;
    plain->lines_like_hashes++;
    return (plain->lines_like_hashes > 2 && 2 * plain->lines_like_hashes > plain->lines) ||
           (blm_form_of_row(line, 0, &form) == BLOOMERY_OK && form.has_count &&
            blm_parse_row(&form, line, &hash, &count) == BLOOMERY_OK);
}

/* ---- Any list -------------------------------------------------------------------------------- */

static bloomery_status decide_list(bloomery_password_builder *builder, span first_line) {
    if (blm_looks_like_hash(first_line)) {
        return begin_hashes(builder, first_line);
    }
    if (has_byte(first_line, 0)) {
        return bad_text("a NUL byte, so this is binary, or UTF-16 without a byte-order mark");
    }
    builder->list.holds = LOOKS_PLAIN;
    return BLOOMERY_OK;
}

static bloomery_status add_line(bloomery_password_builder *builder, span line) {
    list *current = &builder->list;
    /* The comment is that of John the Ripper's lists. A lone # may well start a password. */
    if (span_is_empty(line) || (current->holds != IS_PLAIN && starts_with(line, "#!comment"))) {
        return BLOOMERY_OK;
    }
    bloomery_status status = current->holds == UNDECIDED ? decide_list(builder, line) : BLOOMERY_OK;
    if (status < 0) {
        return status;
    }
    if (current->holds == HASHES) {
        return add_row(builder, line);
    }
    if (current->holds == LOOKS_PLAIN && holds_stray_hashes(current, line)) {
        return bad_text("hashes, in a list that began with plain passwords or a title");
    }
    return add_password(builder, line);
}

void bloomery_password_builder_begin(bloomery_password_builder *builder, const char *name,
                                     bool is_plain) {
    builder->list = (list){
        .holds = is_plain ? IS_PLAIN : UNDECIDED,
        .range = name != NULL ? blm_range_of_name(name) : NO_RANGE,
    };
}

bloomery_status bloomery_password_builder_add(bloomery_password_builder *builder,
                                              const bloomery_key *lines, size_t count,
                                              size_t *taken) {
    bloomery_status status = BLOOMERY_OK;
    size_t done = 0;
    for (; done < count; done++) {
        status = add_line(builder, without_byte_order_mark(lines[done]));
        if (status < 0) {
            break;
        }
    }
    if (taken != NULL) {
        *taken = done;
    }
    return status;
}

/* ---- Life of a builder ----------------------------------------------------------------------- */

static bloomery_options with_defaults(bloomery_options options) {
    bool is_sized = options.capacity != 0 || options.memory != 0 || options.bits != 0;
    if (options.kind == BLOOMERY_KIND_DEFAULT && options.memory == 0 && options.bits == 0) {
        options.kind = BLOOMERY_FROZEN;
    }
    if (options.error_rate == 0 && options.bits == 0 &&
        (options.capacity == 0 || options.memory == 0)) {
        options.error_rate = 0.001;
    }
    options.size_to_fit |= !is_sized && options.kind != BLOOMERY_FROZEN;
    return options;
}

static bloomery_status read_options(bloomery_options *known, const void *given, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (i < sizeof *known) {
            ((uint8_t *)known)[i] = ((const uint8_t *)given)[i];
        } else if (((const uint8_t *)given)[i] != 0) {
            return blm_keys_fail(BLOOMERY_ERROR_VERSION, "an option needs a newer Bloomery");
        }
    }
    if (known->kind == BLOOMERY_WINDOW || known->window_keys != 0 || known->window_ms != 0) {
        return blm_keys_fail(BLOOMERY_ERROR_UNSUPPORTED, "a window would forget passwords");
    }
    if (known->format != BLOOMERY_FORMAT_NATIVE) {
        return blm_keys_fail(BLOOMERY_ERROR_UNSUPPORTED, "a foreign format records no key type");
    }
    *known = with_defaults(*known);
    return BLOOMERY_OK;
}

bloomery_status bloomery_password_builder_create_sized(bloomery_password_builder **builder,
                                                       uint64_t min_count,
                                                       const bloomery_options *options,
                                                       size_t options_size) {
    *builder = NULL;
    bloomery_options known = {0};
    bloomery_status status = read_options(&known, options, options != NULL ? options_size : 0);
    if (status < 0) {
        return status;
    }
    bloomery_password_builder *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return no_memory();
    }
    made->min_count = min_count > 0 ? min_count : 1;
    bloomery_password_builder_begin(made, NULL, false);
    status = open_target(&made->sha1, BLOOMERY_KEYS_PASSWORD_SHA1, known);
    status = status < 0 ? status : open_target(&made->ntlm, BLOOMERY_KEYS_PASSWORD_NTLM, known);
    if (status < 0) {
        bloomery_password_builder_free(made);
        return status;
    }
    *builder = made;
    return BLOOMERY_OK;
}

bloomery_status bloomery_password_builder_finish(bloomery_password_builder *builder,
                                                 bloomery_filter **filter) {
    *filter = NULL;
    if (builder->sha1.filter != NULL) {
        close_target(&builder->ntlm);
    }
    target *chosen = builder->sha1.filter != NULL ? &builder->sha1 : &builder->ntlm;
    bloomery_status status = flush(chosen);
    status = status < 0 ? status : from_core(bloomery_finish(chosen->filter));
    if (status >= 0) {
        *filter = chosen->filter;
        chosen->filter = NULL;
    }
    return status;
}

uint64_t bloomery_password_builder_tally(const bloomery_password_builder *builder,
                                         bloomery_password_tally which) {
    return (size_t)which < TALLIES ? builder->tallies[which] : 0;
}

void bloomery_password_builder_free(bloomery_password_builder *builder) {
    if (builder != NULL) {
        close_target(&builder->sha1);
        close_target(&builder->ntlm);
        free(builder);
    }
}
