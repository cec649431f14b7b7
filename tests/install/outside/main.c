#include <bloomery.h>

#include <stdio.h>

int main(void) {
    bloomery_filter *seen;
    if (bloomery_create(&seen, &(bloomery_options){.capacity = 1000}) != BLOOMERY_OK ||
        bloomery_add(seen, "potato", 6) != BLOOMERY_OK) {
        return 1;
    }
    printf("potato %d, lemon %d\n", bloomery_contains(seen, "potato", 6),
           bloomery_contains(seen, "lemon", 5));
    bloomery_free(seen);
    return 0;
}
