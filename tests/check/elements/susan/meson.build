test_sources += files('susan.cpp')
