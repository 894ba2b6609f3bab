host_sources += files('cpu.cpp', 'susan.cpp')
cuda_sources += files('cuda.cu', 'sort.cu')
