host_sources += files('cpu.cpp', 'cpu_rows.cpp', 'dic.cpp')
cuda_sources += files('cuda.cu', 'icgn.cu')
