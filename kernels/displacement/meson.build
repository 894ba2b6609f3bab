host_sources += files('cpu.cpp', 'cpu_rows.cpp', 'displacement.cpp')
cuda_sources += files('cuda.cu', 'icgn.cu')
