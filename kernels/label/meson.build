host_sources += files('analysis.cpp', 'cpu.cpp', 'measures.cpp', 'measuring.cpp', 'tracking.cpp')
cuda_sources += files('cuda.cu', 'measuring.cu', 'steps.cu', 'write_output.cu')
