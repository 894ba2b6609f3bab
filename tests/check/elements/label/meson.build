test_sources += files('descriptor.cpp', 'label.cpp', 'label_gauging.cpp', 'label_tracking.cpp')
