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
benchmark_deps = [dependency('gstreamer-app-1.0', include_type: 'system')]
foreach library : ['cufft', 'nppif', 'nppim', 'nppist', 'npps']
  benchmark_deps += cpp.find_library(library, dirs: npp_dirs, required: benchmarks_option)
  if not benchmark_deps[-1].found()
    subdir_done()
  endif
endforeach

executable('cudavision-bench',
  'bilateral_cases.cpp',
  'feeder.cpp',
  'grid_cases.cpp',
  'histogram_cases.cpp',
  'label_cases.cpp',
  'main.cpp',
  'mask_cases.cpp',
  'match_cases.cpp',
  'meanshift_cases.cpp',
  'morphology_cases.cpp',
  'pad_cases.cpp',
  'scene.cpp',
  'size_cases.cpp',
  'stream_cases.cpp',
  'susan_cases.cpp',
  'timing.cpp',
  'tracker_cases.cpp',
  compile_cuda.process('cub_histogram.cu', 'meanshift_direct.cu', 'susan_direct.cu'),
  objects: plugin.extract_objects('video/video_buffer.cpp', 'results/table.cpp'),
  implicit_include_directories: false,
  dependencies: [gst_deps, kernels_dep, benchmark_deps, declare_dependency(include_directories: npp_include)],
  link_language: 'cpp',
)
