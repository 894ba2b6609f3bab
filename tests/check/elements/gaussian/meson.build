test_sources += files('descriptor.cpp', 'gaussian.cpp')
