host_sources += files('cpu.cpp', 'template_match.cpp', 'spectrum.cpp')
cuda_sources += files('cuda.cu')
