host_sources = []
cuda_sources = []
foreach folder : ['core', 'background', 'bilateral', 'correlation', 'draw', 'histogram', 'label', 'match', 'morphology', 'threshold']
  subdir(folder)
endforeach

kernel_libraries = [static_library('kernels', host_sources,
  include_directories: root_include,
  dependencies: cuda_deps,
  gnu_symbol_visibility: 'inlineshidden',
)]

if have_cuda
  architectures = get_option('gpu_architectures')
  if architectures.length() == 0
    architectures = ['75', '80', '90']
    if nvcc.version().version_compare('>= 12.8')
      architectures += ['100', '120']
    endif
  endif
  cuda_args = ['-std=c++20', '-lineinfo', '--threads=0', '-Xcompiler=-fvisibility=hidden']
  foreach architecture : architectures
    cuda_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  endforeach
  # The driver compiles this for any later GPU.
  cuda_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[-1])

  kernel_libraries += static_library('cuda_kernels', cuda_sources,
    include_directories: root_include,
    cuda_args: cuda_args,
    # Sanitizers are for host code, and Meson's flags for them and for debugging upset nvcc.
    override_options: ['b_sanitize=none', 'debug=false', 'optimization=3'],
  )
endif

kernels_dep = declare_dependency(
  link_with: kernel_libraries,
  include_directories: root_include,
  dependencies: cuda_deps,
)
