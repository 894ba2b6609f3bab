host_sources += files('cpu.cpp', 'label.cpp', 'point_tree.cpp', 'tracker.cpp')
cuda_sources += files('cuda.cu', 'paint.cu')
