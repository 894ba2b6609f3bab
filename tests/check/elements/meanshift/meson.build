test_sources += files('meanshift.cpp')
