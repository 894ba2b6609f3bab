test_sources += files(
  'descriptor.cpp',
  'morphology.cpp',
  'morphology_definition.cpp',
  'morphology_temporal.cpp',
)
