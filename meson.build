project('gst-cudavision', 'cpp',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'],
)

# The one list of elements. Each name stands for gst/elements/NAME.cpp and kernels/NAME/, and for
# the element's tests and benchmark cases.
elements = [
  'background',
  'bilateral',
  'count',
  'denoise',
  'dic',
  'draw',
  'equalize',
  'extensometer',
  'gaussian',
  'histogram',
  'label',
  'meanshift',
  'median',
  'morphology',
  'pad',
  'stabilize',
  'susan',
  'template_match',
  'threshold',
  'tracker',
  'warp',
]

cpp = meson.get_compiler('cpp')
fs = import('fs')
root_include = include_directories('.')

gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_deps = [gst_dep, dependency('threads')]
foreach module : ['gstreamer-base-1.0', 'gstreamer-video-1.0']
  gst_deps += dependency(module, version: gst_version, include_type: 'system')
endforeach

magick_dep = dependency('GraphicsMagick', version: '>= 1.3.35', include_type: 'system')

# For libgstcuda and GstAnalytics.
add_project_arguments('-DGST_USE_UNSTABLE_API', language: 'cpp')

analytics_dep = dependency('gstreamer-analytics-1.0', required: false, include_type: 'system')
if analytics_dep.found()
  gst_deps += analytics_dep
  add_project_arguments('-DCUDAVISION_HAVE_ANALYTICS', language: 'cpp')
endif

cuda_option = get_option('cuda')
gstcuda_dep = dependency('gstreamer-cuda-1.0', version: gst_version, required: cuda_option,
  include_type: 'system')
have_cuda = gstcuda_dep.found() and add_languages('cuda', native: false, required: cuda_option)
if have_cuda and meson.get_compiler('cuda').version().version_compare('< 12')
  assert(not cuda_option.enabled(), 'The CUDA back end needs CUDA 12 or later')
  have_cuda = false
endif

cuda_deps = []
if have_cuda
  nvcc = meson.get_compiler('cuda')
  nvcc_path = find_program(nvcc.cmd_array()[-1]).full_path()
  cuda_prefix = fs.parent(fs.parent(nvcc_path))
  cuda_include_dirs = []
  cuda_library_dirs = []
  foreach prefix : [cuda_prefix / 'targets' / host_machine.cpu_family() + '-linux', cuda_prefix]
    if prefix != '/usr' and fs.is_dir(prefix / 'include')
      cuda_include_dirs += include_directories(prefix / 'include', is_system: true)
      cuda_library_dirs += [prefix / 'lib64', prefix / 'lib']
      break
    endif
  endforeach
  # Static, so that the plugin needs only the driver. Meson 1.0's dependency('cuda') fails to link.
  cuda_deps += declare_dependency(
    include_directories: cuda_include_dirs,
    dependencies: [
      cpp.find_library('cudart_static', dirs: cuda_library_dirs),
      cpp.find_library('dl'),
      cpp.find_library('rt'),
    ],
  )
  add_project_arguments('-DCUDAVISION_HAVE_CUDA', language: 'cpp')
  gst_deps += gstcuda_dep
elif not cuda_option.disabled()
  warning('CUDA 12 or later with libgstcuda was not found: building the CPU back end alone.')
endif

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set_quoted('PACKAGE_ORIGIN', get_option('package_origin'))
config.set('CUDAVISION_ELEMENTS(each)', 'each(' + ') each('.join(elements) + ')')
configure_file(output: 'config.h', configuration: config)

subdir('kernels')
subdir('gst')
subdir('examples')
subdir('tests')
subdir('benchmarks')

summary({
  'GStreamer': gst_dep.version(),
  'Back ends': have_cuda ? 'CUDA @0@ and CPU'.format(nvcc.version().split()[0]) : 'CPU alone',
})
