host_sources += files('cpu.cpp', 'dcf/cpu.cpp', 'tracker.cpp')
unfused_cuda_sources += files('cuda.cu', 'dcf/cuda.cu')
