test_sources += files('tracker.cpp', 'tracker_loss.cpp')
