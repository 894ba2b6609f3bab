host_sources += files('cpu.cpp', 'threshold.cpp')
cuda_sources += files('adaptive.cu', 'fixed.cu', 'otsu.cu')
