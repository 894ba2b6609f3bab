host_sources += files('cpu.cpp', 'displacement.cpp')
cuda_sources += files('cuda.cu', 'icgn.cu')
