host_sources += files('color.cpp', 'cpu.cpp', 'threshold.cpp')
cuda_sources += files('adaptive.cu', 'fixed.cu', 'otsu.cu')
unfused_cuda_sources += files('color.cu')
