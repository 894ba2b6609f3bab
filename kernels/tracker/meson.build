host_sources += files('cpu.cpp', 'tracker.cpp')
cuda_sources += files('cuda.cu')
