#include <bloomery.h>

#include <iostream>
#include <memory>

int main() {
    bloomery_filter *created = nullptr;
    if (bloomery_create(&created, nullptr) != BLOOMERY_OK) {
        return 1;
    }
    const std::unique_ptr<bloomery_filter, decltype(&bloomery_free)> seen(created, bloomery_free);
    bloomery_add(seen.get(), "potato", 6);
    std::cout << "potato " << bloomery_contains(seen.get(), "potato", 6) << ", lemon "
              << bloomery_contains(seen.get(), "lemon", 5) << '\n';
}
