host_sources += files('cpu.cpp', 'gaussian.cpp')
cuda_sources += files('cuda.cu')
