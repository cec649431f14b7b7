/* Whatever is read as a number or a duration is read again, the same, from how it is shown. */
#include "quantity.h"
#include "require.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    uint64_t value = 0;
    uint64_t again = 0;
    double rate = 0;
    if (parse_number(text, &value)) {
        require(parse_number(show_number(value).text, &again) && again == value);
    }
    if (parse_duration(text, &value)) {
        require(parse_duration(show_duration(value).text, &again) && again == value);
    }
    require(!parse_rate(text, &rate) || rate >= 0);
    parse_size(text, &value);
    free(text);
    return 0;
}
