test_sources += files('background.cpp', 'background_levels.cpp', 'background_settings.cpp',
  'background_still.cpp', 'descriptor.cpp')
