test_sources += files('descriptor.cpp', 'dic.cpp', 'dic_measurement.cpp', 'dic_recovery.cpp')
