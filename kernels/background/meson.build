host_sources += files('background.cpp', 'cpu.cpp', 'ghosts.cpp', 'light_meter.cpp', 'span.cpp')
cuda_sources += files('cuda.cu', 'ghosts.cu', 'light_meter.cu')
