host_sources += files('background.cpp', 'cpu.cpp')
cuda_sources += files('cuda.cu')
