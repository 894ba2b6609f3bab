host_sources += files('assignment.cpp', 'common_shift.cpp', 'count.cpp', 'linker.cpp',
  'point_grid.cpp', 'zone.cpp')
