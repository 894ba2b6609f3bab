test_sources += files('descriptor.cpp', 'label.cpp', 'label_tracking.cpp')
