host_sources += files('cpu.cpp', 'cpu_rows.cpp', 'dic.cpp', 'layout.cpp', 'neighbours.cpp',
  'recovery.cpp', 'seeder.cpp')
cuda_sources += files('cuda.cu', 'icgn.cu', 'recovery.cu', 'seeder.cu', 'table.cu')
