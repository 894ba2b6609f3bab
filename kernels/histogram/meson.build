host_sources += files('cpu.cpp', 'histogram.cpp', 'summary.cpp')
cuda_sources += files('cuda.cu')
