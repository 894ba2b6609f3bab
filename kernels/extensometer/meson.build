host_sources += files('extensometer.cpp')
