/* The forms that blocklists are published in. Each line tells its own, so lists may be mixed, and
 * read in any order. A rule that blocks less than a whole URL or site is skipped, never widened. */
#include "addresses.h"
#include "digits.h"
#include "entries.h"
#include "split.h"

#include <csv.h>

static const char *const skip_texts[] = {
    [BLOOMERY_SKIP_COMMENT] = "comment",
    [BLOOMERY_SKIP_LOCAL_NAME] = "name of the machine itself, such as localhost",
    [BLOOMERY_SKIP_PUBLIC_SUFFIX] = "single word or public suffix, such as co.uk",
    [BLOOMERY_SKIP_REAL_ADDRESS] = "hosts entry that leads to a real address",
    [BLOOMERY_SKIP_ADDRESS_RANGE] = "range of addresses",
    [BLOOMERY_SKIP_EXCEPTION] = "AdBlock exception",
    [BLOOMERY_SKIP_ELEMENT_RULE] = "AdBlock rule for a part of a page",
    [BLOOMERY_SKIP_PATTERN] = "pattern with a wildcard or a piece of a path",
    [BLOOMERY_SKIP_CONDITION] = "AdBlock rule that applies only under its $options",
    [BLOOMERY_SKIP_TOO_LONG] = "host or URL that is too long",
    [BLOOMERY_SKIP_UNRECOGNISED] = "no host or URL in any known form",
};

const char *bloomery_skip_text(bloomery_skip reason) {
    return (size_t)reason < COUNT_OF(skip_texts) ? skip_texts[reason] : NULL;
}

static bool has_any_of(span text, const char *bytes) {
    while (*bytes != '\0' && !has_byte(text, (uint8_t)*bytes)) {
        bytes++;
    }
    return *bytes != '\0';
}

/* Takes the next word off a line. A comment ends the line. */
static span next_word(span *line) {
    span word = trim_blanks(*line);
    word.end = find_byte(word, ' ');
    word.end = find_byte(word, '\t');
    const uint8_t *comment = find_byte(word, '#');
    line->start = comment < word.end ? line->end : word.end;
    return (span){word.start, comment};
}

/* ---- Plain domains, addresses and URLs ------------------------------------------------------- */

static bool is_address_range(span word) {
    span address = cut_at(&word, '/');
    uint64_t bits;
    uint8_t spelling[ADDRESS_ROOM];
    if (blm_decode_decimal(word, &bits) != DECIMAL_OK || bits > 128 ||
        span_size(address) > sizeof spelling) {
        return false;
    }
    memcpy(spelling, address.start, span_size(address));
    return blm_respell_address(spelling, span_size(address)) > 0;
}

/* example.com, *.example.com, 192.0.2.1 or example.com/path. */
static bloomery_skip read_bare_word(entry_list *list, span word) {
    skip_prefix(&word, "*.");
    if (has_any_of(word, "*^|$") || starts_with(word, "/")) {
        return BLOOMERY_SKIP_PATTERN;
    }
    /* An email address must not list its provider. */
    if (has_byte((span){word.start, find_byte(word, '/')}, '@')) {
        return BLOOMERY_SKIP_UNRECOGNISED;
    }
    return is_address_range(word) ? BLOOMERY_SKIP_ADDRESS_RANGE : blm_add_entry(list, word);
}

/* Spaces may be part of the path, but not those before a comment. */
static bloomery_skip read_url(entry_list *list, span line) {
    line.end = find_byte(line, '#');
    line = trim_blanks(line);
    return has_byte(line, '\t') ? BLOOMERY_SKIP_UNRECOGNISED : blm_add_entry(list, line);
}

/* ---- Hosts files ----------------------------------------------------------------------------- */

static bool leads_nowhere(span address) {
    return span_equals(address, "0.0.0.0") || starts_with(address, "127.") ||
           span_equals(address, "0") || span_equals(address, "::") || span_equals(address, "::1") ||
           span_equals(address, "::0") || span_equals(address, "255.255.255.255");
}

static bloomery_skip read_host_names(entry_list *list, span names) {
    bloomery_skip first_skip = BLOOMERY_SKIP_NONE;
    for (span name = next_word(&names); !span_is_empty(name); name = next_word(&names)) {
        bloomery_skip skip = read_bare_word(list, name);
        first_skip = first_skip != BLOOMERY_SKIP_NONE ? first_skip : skip;
    }
    return first_skip;
}

/* ---- AdBlock --------------------------------------------------------------------------------- */

/* Whether a rule with these options blocks a visit to the site, wherever it comes from. */
static bool always_applies(span options) {
    while (!span_is_empty(options)) {
        span option = cut_at(&options, ',');
        if (!span_equals(option, "all") && !span_equals(option, "important") &&
            !span_equals(option, "document") && !span_equals(option, "doc")) {
            return false;
        }
    }
    return true;
}

/* What follows the two bars of ||example.com^$options. Without the caret the name may go on. */
static bloomery_skip read_domain_rule(entry_list *list, span rule) {
    span rest = cut_at(&rule, '$');
    span domain = cut_at(&rest, '^');
    skip_prefix(&domain, "*.");
    skip_prefix(&rest, "|");
    if (span_is_empty(domain) || !span_is_empty(rest) || has_any_of(domain, "/*|?:@") ||
        (domain.end[-1] == '.' && domain.end == rest.end)) {
        return BLOOMERY_SKIP_PATTERN;
    }
    return always_applies(rule) ? blm_add_entry(list, domain) : BLOOMERY_SKIP_CONDITION;
}

/* example.com##.banner hides a banner, and is no domain with a comment. */
static bool is_element_rule(span first_word, span line) {
    span rest = {first_word.end, line.end};
    return skip_prefix(&rest, "#") && !span_is_empty(rest) && is_one_of(*rest.start, "#@?$%");
}

/* ---- Tables ---------------------------------------------------------------------------------- */

typedef struct row {
    entry_list *list;
    size_t line_size;
    bool is_done;
    bloomery_skip skip;
} row;

/* Takes the first URL of the row, or its only field. URLhaus has the URL third, and its own page
 * about that URL eighth. */
static void take_field(void *data, size_t size, void *context) {
    row *current = context;
    span field = trim_blanks(span_of(data, size));
    if (!current->is_done && !span_is_empty(blm_find_scheme(field))) {
        current->skip = read_url(current->list, field);
        current->is_done = true;
    } else if (size + strlen("\"\"") == current->line_size && !has_any_of(field, " \t#")) {
        current->skip = read_bare_word(current->list, field);
    }
}

/* The mark after the first field, if that is a number or is quoted; else 0. */
static uint8_t find_delimiter(span line) {
    const uint8_t *first = line.start;
    if (skip_prefix(&line, "\"")) {
        cut_at(&line, '"');
    }
    while (!span_is_empty(line) && is_digit(*line.start)) {
        line.start++;
    }
    if (span_is_empty(line)) {
        return *first == '"' ? ',' : 0;
    }
    return line.start > first && is_one_of(*line.start, ",;\t") ? *line.start : 0;
}

static bloomery_skip read_row(entry_list *list, span line, uint8_t delimiter) {
    row current = {.list = list, .line_size = span_size(line), .skip = BLOOMERY_SKIP_UNRECOGNISED};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, delimiter);
    csv_set_blk_size(&parser, span_size(line) + 1);
    csv_parse(&parser, line.start, span_size(line), take_field, NULL, &current);
    list->ran_out_of_memory |= csv_error(&parser) == CSV_ENOMEM;
    csv_fini(&parser, take_field, NULL, &current);
    csv_free(&parser);
    return current.skip;
}

/* ---- Any line -------------------------------------------------------------------------------- */

static bloomery_skip read_words(entry_list *list, span line) {
    span rest = line;
    span first = next_word(&rest);
    if (is_element_rule(first, line)) {
        return BLOOMERY_SKIP_ELEMENT_RULE;
    }
    span names = rest;
    if (span_is_empty(next_word(&rest))) {
        return skip_prefix(&first, "||") ? read_domain_rule(list, first)
                                         : read_bare_word(list, first);
    }
    if (leads_nowhere(first)) {
        return read_host_names(list, names);
    }
    bool is_hosts_entry = blm_is_ipv6(cut_at(&(span){first.start, first.end}, '%')) ||
                          (has_byte(first, '.') && is_address(first));
    return is_hosts_entry ? BLOOMERY_SKIP_REAL_ADDRESS : BLOOMERY_SKIP_UNRECOGNISED;
}

static bloomery_skip read_line(entry_list *list, span line) {
    if (span_is_empty(line) || is_one_of(*line.start, "#!;") || starts_with(line, "[Ad")) {
        return BLOOMERY_SKIP_COMMENT;
    }
    if (starts_with(line, "@@")) {
        return BLOOMERY_SKIP_EXCEPTION;
    }
    if (!span_is_empty(blm_find_scheme(line))) {
        return read_url(list, line);
    }
    uint8_t delimiter = starts_with(line, "0\t") ? 0 : find_delimiter(line);
    return delimiter != 0 ? read_row(list, line, delimiter) : read_words(list, line);
}

bloomery_status bloomery_url_entries(const bloomery_key *lines, size_t count, bloomery_skip *skips,
                                     bloomery_key **entries, size_t *entry_count) {
    entry_list list = {0};
    for (size_t i = 0; i < count; i++) {
        skips[i] = read_line(&list, trim_blanks(without_byte_order_mark(lines[i])));
    }
    return blm_hand_over_entries(&list, entries, entry_count);
}
