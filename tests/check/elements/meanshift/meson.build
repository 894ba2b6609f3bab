test_sources += files('descriptor.cpp', 'meanshift.cpp')
