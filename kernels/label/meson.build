host_sources += files('cpu.cpp', 'label.cpp', 'tracking.cpp')
cuda_sources += files('cuda.cu', 'write_output.cu')
