example_deps = [gst_deps, dependency('gstreamer-app-1.0', include_type: 'system')]

examples = [executable('read_results', 'read_results.cpp', dependencies: example_deps)]
if have_cuda
  foreach name : ['cuda_frames', 'many_streams']
    examples += executable(name, name + '.cpp', dependencies: [example_deps, cuda_deps])
  endforeach
endif
examples += [fs.copyfile('count_detections.py'), fs.copyfile('displacement_field.py')]
examples_dir = meson.current_build_dir()
