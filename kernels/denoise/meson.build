host_sources += files('denoise.cpp', 'patch_filter.cpp')
unfused_cuda_sources += files('patch_filter.cu', 'steps.cu')
