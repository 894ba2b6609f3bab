host_sources += files('cpu.cpp', 'meanshift.cpp')
cuda_sources += files('cuda.cu')
