host_sources += files('cpu.cpp', 'label.cpp', 'kd_tree.cpp', 'tracker.cpp')
cuda_sources += files('cuda.cu', 'write_output.cu')
