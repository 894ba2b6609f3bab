host_sources += files('cpu.cpp')
cuda_sources += files('cuda.cu')
