host_sources += files('cpu.cpp', 'median.cpp')
cuda_sources += files('bit_planes.cu', 'network.cu')
