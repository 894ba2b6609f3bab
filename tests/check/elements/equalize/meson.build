test_sources += files('descriptor.cpp', 'equalize.cpp', 'equalize_definition.cpp')
