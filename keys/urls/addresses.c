#include "addresses.h"

#include "digits.h"

#include <arpa/inet.h>

/* Decimal, octal after 0, or hexadecimal after 0x. inet_aton would refuse a bare 0x, which is 0. */
static bool parse_part(span digits, uint64_t *value) {
    unsigned base = starts_with(digits, "0") ? 8 : 10;
    base = skip_prefix(&digits, "0x") ? 16 : base;
    for (*value = 0; !span_is_empty(digits); digits.start++) {
        unsigned digit = digit_value(*digits.start);
        *value = *value * base + digit;
        if (digit >= base || *value > UINT32_MAX) {
            return false;
        }
    }
    return true;
}

/* One to four parts, of which the last fills all the bytes that are left. */
static bool parse_ipv4(span host, uint8_t address[4]) {
    for (int filled = 0; filled < 4; filled++) {
        uint64_t value;
        if (!parse_part(cut_at(&host, '.'), &value)) {
            return false;
        }
        int last = span_is_empty(host) ? 3 : filled;
        for (int i = last; i >= filled; i--, value >>= 8) {
            address[i] = (uint8_t)value;
        }
        if (value != 0 || span_is_empty(host)) {
            return value == 0;
        }
    }
    return false;
}

static bool parse_ipv6(span text, uint8_t address[16]) {
    char string[INET6_ADDRSTRLEN] = {0};
    if (span_size(text) >= sizeof string || has_byte(text, 0)) {
        return false;
    }
    memcpy(string, text.start, span_size(text));
    return inet_pton(AF_INET6, string, address) == 1;
}

bool blm_is_ipv6(span text) {
    uint8_t address[16];
    return parse_ipv6(text, address);
}

/* inet_ntop goes through sprintf, and half of some lists are addresses. */
static size_t spell_ipv4(const uint8_t address[4], uint8_t *out) {
    size_t size = 0;
    for (int i = 0; i < 4; i++) {
        for (int weight = 100; weight > 0; weight /= 10) {
            out[size] = (uint8_t)('0' + address[i] / weight % 10);
            size += address[i] >= weight || weight == 1;
        }
        out[size++] = '.';
    }
    return size - 1;
}

static size_t spell_ipv6(const uint8_t address[16], uint8_t *out) {
    static const uint8_t mapped[12] = {[10] = 0xff, 0xff};
    static const uint8_t nat64[12] = {0x00, 0x64, 0xff, 0x9b};
    if (memcmp(address, mapped, sizeof mapped) == 0 || memcmp(address, nat64, sizeof nat64) == 0) {
        return spell_ipv4(address + 12, out);
    }
    size_t size = strlen(inet_ntop(AF_INET6, address, (char *)out + 1, INET6_ADDRSTRLEN));
    out[0] = '[';
    out[size + 1] = ']';
    return size + 2;
}

size_t blm_respell_address(uint8_t *host, size_t size) {
    span text = span_of(host, size);
    uint8_t address[16];
    if (size > 0 && is_digit(host[0]) && parse_ipv4(text, address)) {
        return spell_ipv4(address, host);
    }
    if (size > 2 && host[0] == '[' && host[size - 1] == ']') {
        text = span_of(host + 1, size - 2);
    }
    return has_byte(text, ':') && parse_ipv6(text, address) ? spell_ipv6(address, host) : 0;
}
