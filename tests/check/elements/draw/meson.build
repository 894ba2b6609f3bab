test_sources += files('draw.cpp', 'draw_field.cpp', 'draw_plots.cpp')
