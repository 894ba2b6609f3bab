test_sources += files('threshold.cpp')
