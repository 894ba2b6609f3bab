host_sources += files('search.cpp', 'sums.cpp')
cuda_sources += files('search.cu')
