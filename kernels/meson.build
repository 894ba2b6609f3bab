host_sources = []
cuda_sources = []
# These round each product, as the host does, for floating point that must give the same bits.
unfused_cuda_sources = []
foreach folder : ['core', 'imgproc', 'correlation'] + elements
  subdir(folder)
endforeach

cuda_objects = []
if have_cuda
  architectures = get_option('gpu_architectures')
  if architectures.length() == 0
    architectures = ['75', '80', '90']
    if nvcc.version().version_compare('>= 12.8')
      architectures += ['100', '120']
    endif
  endif
  cuda_args = get_option('cuda_args') + ['-std=c++20', '-O3', '--threads=0',
    '-Xfatbin=-compress-all', '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra',
    '-DCUDAVISION_HAVE_CUDA']
  # For the profiler and the sanitizer. With it, ptxas 12.0 crashes when it compiles for sm_90.
  if get_option('debug') and nvcc.version().version_compare('>= 13')
    cuda_args += '-lineinfo'
  endif
  if get_option('werror')
    cuda_args += '-Werror=all-warnings'
  endif
  # The driver compiles PTX for any later GPU. The oldest serves those that no machine code does,
  # such as Jetson Orin, and the newest those still to come.
  ptx = [architectures[0], architectures[-1]]
  foreach architecture : architectures
    number = architecture.split('-')[0]
    code = architecture.endswith('-virtual') ? [] : ['sm_' + number]
    if architecture in ptx or code.length() == 0
      code += 'compute_' + number
    endif
    cuda_args += '-gencode=arch=compute_@0@,code=[@1@]'.format(number, ','.join(code))
  endforeach

  # Meson 1.0's own rule for CUDA does not rebuild when a header changes, and a generator gives
  # every cuda.cu the same dependency file.
  compile_cuda = [find_program(nvcc_path), cuda_args, '-I', meson.project_source_root(),
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
  foreach group : [[cuda_sources, []], [unfused_cuda_sources, ['-fmad=false']]]
    foreach source : group[0]
      name = fs.name(fs.parent(source)) + '_' + fs.name(source)
      cuda_objects += custom_target(
        input: source,
        output: name + '.o',
        depfile: name + '.d',
        command: compile_cuda + group[1],
      )
    endforeach
  endforeach
endif

kernels_dep = declare_dependency(
  link_with: static_library('kernels', host_sources, cuda_objects,
    cpp_args: '-ffp-contract=off',
    include_directories: root_include,
    dependencies: cuda_deps,
    gnu_symbol_visibility: 'inlineshidden',
  ),
  include_directories: root_include,
  dependencies: cuda_deps,
)
