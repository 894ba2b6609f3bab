host_sources += files('cpu.cpp', 'template_match.cpp', 'fft_correlation.cpp')
cuda_sources += files('cuda.cu')
