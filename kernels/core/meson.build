host_sources += files('copy.cpp', 'parallel.cpp')
cuda_sources += files('copy.cu', 'executor.cu')
