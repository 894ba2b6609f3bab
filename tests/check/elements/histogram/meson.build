test_sources += files('histogram.cpp')
