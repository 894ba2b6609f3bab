test_sources += files('descriptor.cpp', 'pad.cpp', 'pad_metas.cpp')
