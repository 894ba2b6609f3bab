host_sources += files('aligner.cpp', 'bars.cpp', 'camera_path.cpp', 'corners.cpp', 'fit.cpp',
  'matcher.cpp', 'shot.cpp', 'stabilize.cpp')
cuda_sources += files('steps.cu')
