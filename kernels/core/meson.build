host_sources += files('cancellation.cpp', 'copy.cpp', 'parallel.cpp')
cuda_sources += files('copy.cu', 'executor.cu')
host_sources += files('mask_writer.cpp', 'rows.cpp')
