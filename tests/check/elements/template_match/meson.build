test_sources += files('descriptor.cpp', 'template_match.cpp', 'template_match_definition.cpp',
  'template_match_poses.cpp')
