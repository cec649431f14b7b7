set(libraries bench_boost_baseline)
