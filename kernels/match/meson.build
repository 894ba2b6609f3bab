host_sources += files('cpu.cpp', 'match.cpp', 'spectrum.cpp')
cuda_sources += files('cuda.cu')
