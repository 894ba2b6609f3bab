host_sources += files('canvas.cpp', 'color_map.cpp', 'cpu.cpp', 'draw.cpp', 'font.cpp',
  'gauges.cpp', 'legend.cpp', 'marks.cpp', 'overlay.cpp', 'plot.cpp', 'range.cpp', 'style.cpp',
  'tags.cpp')
cuda_sources += files('cuda.cu')
