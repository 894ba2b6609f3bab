host_sources += files('bilateral.cpp', 'cpu.cpp')
cuda_sources += files('cuda.cu')
