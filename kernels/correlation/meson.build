host_sources += files('samples.cpp', 'search.cpp', 'sums.cpp')
cuda_sources += files('samples.cu', 'search.cu')
