host_sources += files('cpu.cpp', 'pad.cpp')
cuda_sources += files('cuda.cu')
