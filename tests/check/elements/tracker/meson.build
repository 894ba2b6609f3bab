test_sources += files('descriptor.cpp', 'tracker.cpp', 'tracker_filter.cpp', 'tracker_loss.cpp')
