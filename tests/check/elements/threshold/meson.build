test_sources += files('descriptor.cpp', 'threshold.cpp', 'threshold_color.cpp')
