test_sources += files('background.cpp')
