host_sources += files('cpu.cpp', 'summary.cpp', 'histogrammer.cpp')
cuda_sources += files('cuda.cu', 'partial_statistics.cu')
