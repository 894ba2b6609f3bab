test_sources += files('count.cpp', 'count_belts.cpp', 'count_linker.cpp', 'count_sources.cpp',
  'descriptor.cpp')
