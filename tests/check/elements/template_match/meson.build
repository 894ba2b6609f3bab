test_sources += files('template_match.cpp', 'template_match_definition.cpp')
