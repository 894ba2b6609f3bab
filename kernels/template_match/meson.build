host_sources += files('cpu.cpp', 'template_match.cpp', 'fft_correlation.cpp')
cuda_sources += files('cuda.cu')
unfused_cuda_sources += files('steps.cu')
subdir('pose')
