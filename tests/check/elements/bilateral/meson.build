test_sources += files('bilateral.cpp', 'descriptor.cpp')
