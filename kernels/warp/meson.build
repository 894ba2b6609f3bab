host_sources += files('cpu.cpp', 'layout.cpp', 'mapping.cpp', 'resize.cpp', 'warp.cpp')
unfused_cuda_sources += files('cuda.cu', 'resize.cu')
