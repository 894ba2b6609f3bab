test_sources += files('label.cpp', 'label_tracking.cpp')
