test_sources += files('background.cpp', 'descriptor.cpp')
