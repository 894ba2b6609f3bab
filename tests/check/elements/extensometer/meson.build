test_sources += files('descriptor.cpp', 'extensometer.cpp')
