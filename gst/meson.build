base_sources = files(
  'backend/allocation.cpp',
  'backend/cpu_backend.cpp',
  'base/common_settings.cpp',
  'base/element.cpp',
  'base/frame.cpp',
  'base/orientation.cpp',
  'base/presentation.cpp',
  'base/qos_barrier.cpp',
  'base/reporter.cpp',
  'base/runner.cpp',
  'base/transform.cpp',
  'meta/box_metas.cpp',
  'meta/foreign_geometry.cpp',
  'meta/move_metas.cpp',
  'meta/original_meta.cpp',
  'properties/cells.cpp',
  'properties/list_file.cpp',
  'properties/lists.cpp',
  'properties/number_file.cpp',
  'properties/properties.cpp',
  'properties/region.cpp',
  'properties/settings_store.cpp',
  'results/conditions.cpp',
  'results/counts.cpp',
  'results/items.cpp',
  'results/json_line.cpp',
  'results/line_file.cpp',
  'results/old_rows.cpp',
  'results/results_meta.cpp',
  'results/schema.cpp',
  'results/table.cpp',
  'results/table_builder.cpp',
  'results/table_file.cpp',
  'results/text.cpp',
  'results/view.cpp',
  'util/debug.cpp',
  'util/messages.cpp',
  'util/upstream.cpp',
  'video/caps.cpp',
  'video/conversion.cpp',
  'video/formats.cpp',
  'video/grey_conversion.cpp',
  'video/image_file.cpp',
  'video/video_buffer.cpp',
)
base_sources += files(analytics_dep.found() ? 'meta/analytics.cpp' : 'meta/no_analytics.cpp')
if have_cuda
  # The code knows libgstcuda's version only by the core's.
  assert(gstcuda_dep.version().split('.')[1] == gst_dep.version().split('.')[1],
    'gstreamer-cuda-1.0 and gstreamer-1.0 are of different minor versions')
  base_sources += files(
    'backend/cuda/cuda_backend.cpp',
    'backend/cuda/cuda_pool.cpp',
    'backend/cuda/device_mapping.cpp',
    'backend/cuda/cuda_context.cpp',
    'backend/cuda/in_flight.cpp',
    'backend/cuda/mirror_allocator.cpp',
    'backend/cuda/mirror_block.cpp',
  )
else
  base_sources += files('backend/no_cuda.cpp')
endif

# The base class and all below it. Its tests and the benchmark link it too.
base_dep = declare_dependency(
  link_with: static_library('base', base_sources,
    dependencies: [gst_deps, kernels_dep, magick_dep],
    implicit_include_directories: false,
    gnu_symbol_visibility: 'inlineshidden',
  ),
  dependencies: [gst_deps, kernels_dep],
)

sources = files('plugin.cpp', 'elements/results.cpp')
foreach element : elements
  sources += files('elements' / element + '.cpp')
  # For an element whose tables, read or written, need a file of their own.
  if fs.exists('elements' / element + '_results.cpp')
    sources += files('elements' / element + '_results.cpp')
  endif
endforeach

plugin_install_dir = get_option('libdir') / 'gstreamer-1.0'
if get_option('python_package')
  site_packages = import('python').find_installation(pure: false).get_install_dir()
  install_subdir('../python/cudavision', install_dir: site_packages,
    exclude_directories: '__pycache__')
  plugin_install_dir = site_packages / 'cudavision/plugin'
endif

plugin_settings = {
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  'implicit_include_directories': false,
  'gnu_symbol_visibility': 'inlineshidden',
  'install': true,
  'install_dir': plugin_install_dir,
}

version_plugin = shared_module('gstcudavisionversion', 'version_plugin.cpp',
  cpp_args: '-DBUILT_FOR="@0@"'.format(gst_dep.version()),
  dependencies: gst_dep,
  include_directories: root_include,
  link_depends: 'exports.map',
  kwargs: plugin_settings,
)

# GStreamer brings libunwind. In a process that has loaded libstdc++ before it, as NumPy does, an
# exception would meet two unwinders and abort. A sanitizer needs the shared libraries.
own_runtime = declare_dependency(
  link_args: get_option('b_sanitize') == 'none' ? ['-static-libstdc++', '-static-libgcc'] : [])

plugin = shared_module('gstcudavision', sources,
  dependencies: [base_dep, own_runtime],
  # So that whatever asks for the plugin gets both.
  link_depends: ['exports.map', version_plugin],
  kwargs: plugin_settings,
)
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')

installed_dir = get_option('prefix') / plugin_install_dir
searched = installed_dir == gst_dep.get_variable('pluginsdir')
summary('Installs in', installed_dir + (searched ? '' : ' (put it on GST_PLUGIN_PATH)'))
