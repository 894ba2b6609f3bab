host_sources += files('chain.cpp', 'cpu.cpp', 'cpu_planes.cpp', 'structuring_element.cpp',
  'morphology.cpp', 'program.cpp')
cuda_sources += files('cuda.cu', 'cuda_planes.cu', 'square.cu')
