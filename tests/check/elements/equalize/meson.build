test_sources += files('equalize.cpp', 'equalize_definition.cpp')
