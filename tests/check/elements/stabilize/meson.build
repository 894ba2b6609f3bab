test_sources += files('descriptor.cpp', 'stabilize.cpp')
