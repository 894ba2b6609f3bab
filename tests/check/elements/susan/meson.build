test_sources += files('descriptor.cpp', 'susan.cpp')
