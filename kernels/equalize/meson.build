host_sources += files('coarse_bins.cpp', 'cpu.cpp', 'equalize.cpp')
cuda_sources += files('coarse_bins.cu', 'remap.cu', 'tables.cu')
