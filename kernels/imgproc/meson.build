host_sources += files('padded_plane.cpp', 'region.cpp', 'samples.cpp', 'transfer.cpp',
  'transfer_cpu.cpp')
cuda_sources += files('padded_plane.cu', 'samples.cu', 'transfer.cu')
