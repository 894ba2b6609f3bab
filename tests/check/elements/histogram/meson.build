test_sources += files('descriptor.cpp', 'histogram.cpp')
