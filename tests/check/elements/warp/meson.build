test_sources += files('descriptor.cpp', 'warp.cpp', 'warp_stream.cpp')
