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
  dependency('gio-2.0', include_type: 'system'),
  dependency('gstreamer-app-1.0', include_type: 'system'),
]
foreach library : ['cufft', 'nppif', 'nppig', 'nppim', 'nppist', 'npps']
  benchmark_deps += cpp.find_library(library, dirs: npp_dirs, required: benchmarks_option)
  if not benchmark_deps[-1].found()
    subdir_done()
  endif
endforeach

benchmark_sources = files(
  'cases/template_match_pose.cpp',
  'harness/element.cpp',
  'harness/feeder.cpp',
  'harness/host_frame.cpp',
  'harness/main.cpp',
  'harness/motion.cpp',
  'harness/report.cpp',
  'harness/scene.cpp',
  'harness/speckle.cpp',
  'harness/timing.cpp',
  'peers/cvcuda.cpp',
  'peers/match.cpp',
  'peers/morphology.cpp',
  'peers/subset_correlation.cpp',
  'peers/watershed.cpp',
)
foreach name : elements + ['pipelines', 'cameras']
  benchmark_sources += files('cases' / name + '.cpp')
endforeach
foreach name : ['cub_histogram', 'match_kernels', 'meanshift_direct', 'susan_direct']
  benchmark_sources += custom_target(
    input: 'peers' / name + '.cu',
    output: name + '.o',
    depfile: name + '.d',
    command: compile_cuda,
  )
endforeach

executable('cudavision-bench', benchmark_sources,
  implicit_include_directories: false,
  dependencies: [base_dep, benchmark_deps, declare_dependency(include_directories: npp_include)],
  link_language: 'cpp',
)
