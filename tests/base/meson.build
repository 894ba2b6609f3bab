# A program of its own, since it links the base class that the plugin holds too.
base_tests = executable('cudavision-base-tests', 'plans.cpp',
  dependencies: [base_dep, test_deps],
  link_language: 'cpp',
  override_options: 'optimization=1',
)
foreach backend : ['cpu', 'cuda']
  test('plans', base_tests, args: backend, suite: backend, env: test_env, timeout: 300)
endforeach
