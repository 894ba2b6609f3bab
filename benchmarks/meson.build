benchmarks_option = get_option('benchmarks').require(have_cuda,
  error_message: 'The benchmark needs the CUDA back end')
if benchmarks_option.disabled()
  subdir_done()
endif

npp_dirs = cuda_library_dirs
npp_include = []
npp_prefix = get_option('npp_prefix')
if npp_prefix != ''
  npp_dirs = [npp_prefix / 'lib']
  npp_include = include_directories(npp_prefix / 'include', is_system: true)
endif
benchmark_deps = [
  cpp.find_library('nppif', dirs: npp_dirs, required: benchmarks_option),
  dependency('gstreamer-app-1.0', required: benchmarks_option, include_type: 'system'),
]
if not (benchmark_deps[0].found() and benchmark_deps[1].found())
  subdir_done()
endif

executable('cudavision-bench',
  'bilateral_cases.cpp',
  'feeder.cpp',
  'main.cpp',
  'scene.cpp',
  'stream_cases.cpp',
  'timing.cpp',
  objects: plugin.extract_objects('picture.cpp'),
  implicit_include_directories: false,
  dependencies: [gst_deps, kernels_dep, benchmark_deps, declare_dependency(include_directories: npp_include)],
  link_language: 'cpp',
)
