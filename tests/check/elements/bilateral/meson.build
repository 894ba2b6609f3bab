test_sources += files('bilateral.cpp')
