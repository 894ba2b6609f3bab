tests_option = get_option('tests')
test_deps = []
foreach module : ['gstreamer-check-1.0', 'gstreamer-app-1.0', 'gstreamer-controller-1.0']
  test_deps += dependency(module, required: tests_option, include_type: 'system')
  if not test_deps[-1].found()
    subdir_done()
  endif
endforeach

test_sources = files(
  'check/elements/background/background.cpp',
  'check/elements/bilateral/bilateral.cpp',
  'check/elements/draw/draw.cpp',
  'check/elements/draw/draw_field.cpp',
  'check/elements/draw/draw_plots.cpp',
  'check/elements/equalize/equalize.cpp',
  'check/elements/equalize/equalize_definition.cpp',
  'check/elements/histogram/histogram.cpp',
  'check/elements/label/label.cpp',
  'check/elements/label/label_tracking.cpp',
  'check/elements/meanshift/meanshift.cpp',
  'check/elements/morphology/morphology.cpp',
  'check/elements/morphology/morphology_definition.cpp',
  'check/elements/morphology/morphology_temporal.cpp',
  'check/elements/dic/dic.cpp',
  'check/elements/dic/dic_measurement.cpp',
  'check/elements/pad/pad.cpp',
  'check/elements/pad/pad_metas.cpp',
  'check/elements/susan/susan.cpp',
  'check/elements/template_match/template_match.cpp',
  'check/elements/template_match/template_match_definition.cpp',
  'check/elements/threshold/threshold.cpp',
  'check/elements/tracker/tracker.cpp',
  'check/elements/tracker/tracker_loss.cpp',
  'check/base/common.cpp',
  'check/long/endurance.cpp',
  'check/long/large_frames.cpp',
  'check/base/live.cpp',
  'check/main.cpp',
  'check/base/negotiation.cpp',
  'check/base/result_files.cpp',
  'check/base/results.cpp',
  'check/long/stress.cpp',
  'check/support/property_fuzzer.cpp',
  'check/support/memory_use.cpp',
  'check/support/png.cpp',
  'check/support/results.cpp',
  'check/support/harness.cpp',
  'check/support/samples.cpp',
  'check/support/scene_source.cpp',
  'check/support/tiling.cpp',
)
suites = {'cpu': ['common', 'negotiation', 'results', 'result-files', 'background', 'bilateral',
  'draw', 'equalize', 'histogram', 'label', 'meanshift', 'morphology', 'dic', 'pad', 'susan',
  'template-match', 'threshold', 'tracker', 'live', 'stress']}
if analytics_dep.found()
  test_sources += files('check/base/analytics.cpp')
  suites += {'cpu': suites['cpu'] + ['analytics']}
endif
# A sanitizer has a heap of its own, and would take an hour.
if get_option('b_sanitize') == 'none'
  suites += {'cpu': suites['cpu'] + ['endurance', 'large-frames']}
endif
suites += {'cuda': suites['cpu'] + ['cuda-memory', 'transfers', 'resources', 'cuda-failure']}
if have_cuda
  test_sources += files(
    'check/cuda/cuda_failure.cpp',
    'check/cuda/cuda_memory.cpp',
    'check/cuda/resources.cpp',
    'check/support/gpu.cpp',
    'check/cuda/transfers.cpp',
  )
endif

check_tests = executable('cudavision-tests', test_sources,
  include_directories: root_include,
  dependencies: [gst_deps, test_deps, cuda_deps],
  # The tests spend their time in the plugin, and compile in half the time.
  override_options: 'optimization=1',
)

# For scripts/check-threads.
shared_module('thread-annotations', 'threads/annotations.cpp',
  dependencies: [gst_dep, cpp.find_library('dl')],
  override_options: 'optimization=2',
)

# The tools and plugins of the GStreamer that the plugin is built against.
gst_tools_dir = gst_dep.get_variable('toolsdir')
test_env = {
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  # The scanner cannot load a plugin that is built with a sanitizer.
  'GST_REGISTRY_FORK': 'no',
  # GLib has no frame pointers, so only the slow unwinder sees which leaks are its own.
  'LSAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8:suppressions=' +
    meson.current_source_dir() / 'leaks.supp',
}

foreach backend, names : suites
  foreach name : names
    test(name, check_tests, args: [backend, name], suite: backend, env: test_env, depends: plugin,
      timeout: 1800,
      is_parallel: backend == 'cpu' or name not in ['resources', 'endurance', 'cuda-failure'])
  endforeach
endforeach

python = import('python').find_installation(modules: ['pytest', 'numpy', 'scipy', 'cv2'],
  required: tests_option)
if python.found()
  pipeline_env = environment(test_env + {'CUDAVISION_TEST_DATA': get_option('test_data')})
  pipeline_env.set('CUDAVISION_EXAMPLES', examples_dir)
  pipeline_env.prepend('PATH', gst_tools_dir)
  if get_option('b_sanitize').contains('address')
    asan = run_command(cpp.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip()
    # libstdc++ too, or the sanitizer cannot find its exception handling.
    pipeline_env.set('LD_PRELOAD', asan + ':libstdc++.so.6')
    pipeline_env.set('ASAN_OPTIONS', 'protect_shadow_gap=0')
    pipeline_env.set('LSAN_OPTIONS', 'detect_leaks=0')
  endif
  pytest = ['-m', 'pytest', '-p', 'no:cacheprovider', '-q', '-rsf', '--tb=short']
  test('pipelines', python, args: pytest + [meson.current_source_dir() / 'pipelines'],
    env: pipeline_env, depends: [plugin, examples], timeout: 1800, verbose: true,
    is_parallel: false)
  docs_env = pipeline_env
  docs_env.set('CUDAVISION_SYSTEM_PLUGINS', gst_dep.get_variable('pluginsdir'))
  test('docs', python, args: pytest + [meson.current_source_dir() / 'docs'],
    env: docs_env, depends: plugin, timeout: 900)
endif
