test_sources = files(
  'main.cpp',
  'support/descriptor.cpp',
  'support/harness.cpp',
  'support/interface_facts.cpp',
  'support/large_frames.cpp',
  'support/memory_use.cpp',
  'support/outputs.cpp',
  'support/png.cpp',
  'support/property_fuzzer.cpp',
  'support/results.cpp',
  'support/samples.cpp',
  'support/scene_source.cpp',
  'support/suite.cpp',
  'support/tiling.cpp',
)

# Each of these files registers the suite of its name, with - for _.
shared_files = files(
  'base/common.cpp',
  'base/descriptors.cpp',
  'base/geometry.cpp',
  'base/input.cpp',
  'base/interface.cpp',
  'base/live.cpp',
  'base/negotiation.cpp',
  'base/result_files.cpp',
  'base/result_stream.cpp',
  'base/results.cpp',
  'base/state.cpp',
  'base/unattended.cpp',
  'long/stress.cpp',
)
if analytics_dep.found()
  shared_files += files('base/analytics.cpp')
endif
# A sanitizer has a heap of its own, and would take an hour.
if get_option('b_sanitize') == 'none'
  shared_files += files('long/endurance.cpp', 'long/large_frames.cpp', 'long/long_frames.cpp')
endif
cuda_files = files(
  'cuda/against_cpu.cpp',
  'cuda/cuda_failure.cpp',
  'cuda/cuda_memory.cpp',
  'cuda/resources.cpp',
  'cuda/transfers.cpp',
)
alone_on_the_gpu = ['cuda-failure', 'endurance', 'resources']

configure_file(input: 'base/interface_record.h.in', output: 'interface_record.h',
  configuration: {'RECORD': fs.read('base/interface.txt')})

test_sources += shared_files
if have_cuda
  test_sources += cuda_files + files('support/gpu.cpp')
endif

cpu_suites = []
foreach file : shared_files
  cpu_suites += fs.stem(file).replace('_', '-')
endforeach
foreach element : elements
  subdir('elements' / element)
  cpu_suites += element.replace('_', '-')
endforeach
cuda_suites = cpu_suites
foreach file : cuda_files
  cuda_suites += fs.stem(file).replace('_', '-')
endforeach
suites = {'cpu': cpu_suites, 'cuda': cuda_suites}
