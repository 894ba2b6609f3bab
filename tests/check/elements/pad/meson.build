test_sources += files('pad.cpp', 'pad_metas.cpp')
