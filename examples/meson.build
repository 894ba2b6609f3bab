denoise_example = executable('denoise', 'denoise.cpp', dependencies: gst_dep)
