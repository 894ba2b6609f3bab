test_sources += files('denoise.cpp', 'descriptor.cpp')
