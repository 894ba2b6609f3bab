test_sources += files('morphology.cpp', 'morphology_definition.cpp', 'morphology_temporal.cpp')
