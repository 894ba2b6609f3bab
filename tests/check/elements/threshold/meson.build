test_sources += files('descriptor.cpp', 'threshold.cpp')
