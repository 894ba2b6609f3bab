tests_option = get_option('tests')
test_deps = []
foreach module : ['gstreamer-check-1.0', 'gstreamer-app-1.0', 'gstreamer-controller-1.0']
  test_deps += dependency(module, required: tests_option, include_type: 'system')
  if not test_deps[-1].found()
    subdir_done()
  endif
endforeach

subdir('check')

check_tests = executable('cudavision-tests', test_sources,
  include_directories: root_include,
  dependencies: [gst_deps, test_deps, kernels_dep],
  # The tests spend their time in the plugin, and compile in half the time.
  override_options: 'optimization=1',
  cpp_args: '-fno-sanitize=undefined',
)

# For scripts/check-threads.
shared_module('thread-annotations', 'threads/annotations.cpp',
  dependencies: [gst_dep, cpp.find_library('dl')],
  override_options: 'optimization=2',
)

# The tools and plugins of the GStreamer that the plugin is built against.
gst_tools_dir = gst_dep.get_variable('toolsdir')
leak_suppressions = 'suppressions=' + meson.current_source_dir() / 'leaks.supp'
test_env = {
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  # The scanner cannot load a plugin that is built with a sanitizer.
  'GST_REGISTRY_FORK': 'no',
  # GCC 12's leak check crashes on the thread-local variables of a plugin otherwise.
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0',
  # GLib has no frame pointers, so only the slow unwinder sees which leaks are its own.
  'LSAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8:' + leak_suppressions,
}

foreach backend, names : suites
  foreach name : names
    # That unwinder doubles a suite's time. Only the names of 65536 bins outgrow GLib's quarks.
    env = test_env + (name == 'histogram' ? {} : {'LSAN_OPTIONS': leak_suppressions})
    test(name, check_tests, args: [backend, name], suite: backend, env: env, depends: plugin,
      timeout: 1800, is_parallel: backend == 'cpu' or name not in alone_on_the_gpu)
  endforeach
endforeach

python = import('python').find_installation(modules: ['pytest', 'numpy', 'scipy', 'cv2', 'PIL'],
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
    # These measure accuracy on code that other tests reach, and take minutes there.
    pipeline_env.set('PYTEST_ADDOPTS',
      '-k "not sigma_is and (not dic_recovery or fine and (chosen or front))"')
  endif
  pytest = ['-m', 'pytest', '-p', 'no:cacheprovider', '-q', '-rsf', '--tb=short']
  test('pipelines', python, args: pytest + [meson.current_source_dir() / 'pipelines'],
    env: pipeline_env, depends: [plugin, examples], timeout: 1800, verbose: true, priority: 1)
  registration_env = {
    'CUDAVISION_TESTS': check_tests.full_path(),
    'CUDAVISION_CPU_SUITES': ' '.join(suites['cpu']),
    'CUDAVISION_CUDA_SUITES': ' '.join(suites['cuda']),
    'CUDAVISION_ALONE_SUITES': ' '.join(alone_on_the_gpu),
  }
  test('registration', python, args: pytest + files('check/test_registration.py'),
    env: registration_env, depends: check_tests)
  test('setup', python, args: pytest + files('scripts/test_setup.py'), timeout: 300)
  docs_env = pipeline_env
  docs_env.set('CUDAVISION_SYSTEM_PLUGINS', gst_dep.get_variable('pluginsdir'))
  test('docs', python, args: pytest + [meson.current_source_dir() / 'docs'],
    env: docs_env, depends: plugin, timeout: 900, priority: 1)
endif

subdir('base')
