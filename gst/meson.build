sources = files(
  'allocation.cpp',
  'caps.cpp',
  'conversion.cpp',
  'cpu_backend.cpp',
  'element.cpp',
  'elements/background.cpp',
  'elements/bilateral.cpp',
  'elements/draw.cpp',
  'elements/draw_results.cpp',
  'elements/equalize.cpp',
  'elements/histogram.cpp',
  'elements/label.cpp',
  'elements/meanshift.cpp',
  'elements/morphology.cpp',
  'elements/normxcorr.cpp',
  'elements/pad.cpp',
  'elements/parsers.cpp',
  'elements/susan.cpp',
  'elements/template_match.cpp',
  'elements/threshold.cpp',
  'elements/tracker.cpp',
  'formats.cpp',
  'lists.cpp',
  'original.cpp',
  'picture.cpp',
  'placement.cpp',
  'plugin.cpp',
  'report/box_metas.cpp',
  'report/reporter.cpp',
  'report/table_file.cpp',
  'results.cpp',
  'runner.cpp',
  'still_picture.cpp',
  'transform.cpp',
)
if have_cuda
  sources += files(
    'cuda/cuda_backend.cpp',
    'cuda/cuda_pool.cpp',
    'cuda/device_mapping.cpp',
    'cuda/gpu_link.cpp',
    'cuda/in_flight.cpp',
    'cuda/mirror_allocator.cpp',
    'cuda/mirror_block.cpp',
  )
else
  sources += files('no_cuda.cpp')
endif

plugin = shared_module('gstcudavision', sources,
  dependencies: [gst_deps, kernels_dep],
  link_language: 'cpp',
  # The static CUDA runtime must not meet another copy in the application.
  link_args: '-Wl,--exclude-libs,ALL',
  implicit_include_directories: false,
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
