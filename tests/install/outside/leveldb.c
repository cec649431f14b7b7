#include <bloomery_leveldb.h>

int main(void) {
    leveldb_filterpolicy_t *policy = bloomery_leveldb_policy(10);
    if (!policy) {
        return 1;
    }
    leveldb_filterpolicy_destroy(policy);
    return 0;
}
