host_sources += files('cpu.cpp', 'equalize.cpp')
cuda_sources += files('remap.cu', 'tables.cu')
