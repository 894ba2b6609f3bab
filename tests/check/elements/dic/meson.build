test_sources += files('dic.cpp', 'dic_measurement.cpp')
