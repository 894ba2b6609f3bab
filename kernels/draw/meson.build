host_sources += files('canvas.cpp', 'cpu.cpp', 'draw.cpp', 'font.cpp', 'overlay.cpp', 'tiles.cpp')
cuda_sources += files('cuda.cu')
