test_sources += files('descriptor.cpp', 'median.cpp')
