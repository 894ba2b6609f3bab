host_sources += files('cpu.cpp', 'summary.cpp', 'survey.cpp')
cuda_sources += files('cuda.cu', 'digest.cu')
