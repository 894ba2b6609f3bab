host_sources += files('box_means.cpp', 'cpu.cpp', 'model.cpp', 'overlap.cpp', 'plan.cpp',
  'pose_match.cpp', 'steepest_descent.cpp')
unfused_cuda_sources += files('cuda.cu')
