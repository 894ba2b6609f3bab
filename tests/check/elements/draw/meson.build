test_sources += files('descriptor.cpp', 'draw.cpp', 'draw_counts.cpp', 'draw_field.cpp', 'draw_gauges.cpp', 'draw_parts.cpp', 'draw_plots.cpp')
