// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays a pass out in tiles, and launches the kernels.
#ifndef FUSED_BLOCKS
#define FUSED_BLOCKS 2
#endif
#ifndef HOIST
#define HOIST 0
#endif
constexpr int ACROSS_UNROLL = HOIST ? 2 : 1;
#include <cstdlib>
#include "kernels/gaussian/kernels.cuh"

namespace cudavision::gaussian {
namespace {

int tuning(const char* name, int value) {
  const char* text = getenv(name);
  return text && *text ? atoi(text) : value;
}

using imgproc::vector_bytes;

/// How many chunks of rows a fused kernel can hold: for radii up to 8, 16 and 32.
constexpr int fused_windows[] = {2, 3, 5};

template <Precision P>
class Layout {
 public:
  Layout(const Pass& pass, int warps) : pass_(pass), warps_(warps) {
    for (const SampleRows& rows : pass.planes) {
      const int bytes = rows.sample.bytes;
      const int reach = reach_of(rows, pass.parameters.sigma);
      Job& job = jobs_.emplace_back();
      job.rows = rows;
      job.format = FourSamples(rows);
      job.across.lead = round_up(reach, 4);
      job.across.chunks = divide_up(job.across.lead + strip_samples(P) + reach, chunk_side);
      job.reach = reach * bytes;
      job.radius_y = radius_for(pass.parameters.sigma, rows.subsampling_y);
      job.margin = round_up(job.across.lead * bytes, vector_bytes);
      // The last chunk reads past the margin. With an odd count of chunks, rows share no banks.
      const int chunk_bytes = chunk_side * bytes;
      job.pitch =
          (divide_up(warps * strip_samples(P) * bytes + 2 * job.margin + chunk_bytes, chunk_bytes) |
           1) *
          chunk_bytes;
    }
  }

  /// False if the window or the tile is too large.
  bool launch_fused(const Gpu& gpu, Workspace& workspace) {
    const int* const window = std::ranges::find_if(fused_windows, [&](int chunks) {
      return (chunks - 1) * chunk_side >= 2 * jobs_[0].radius_y;
    });
    if (window == std::end(fused_windows)) {
      return false;
    }
    const int tile_chunks = tuning("CHUNKS", 4);
    std::size_t shared_bytes = 0;
    for (Job& job : jobs_) {
      job.down = {(*window - 1) * chunk_side / 2, *window};
      shared_bytes =
          std::max(shared_bytes, job.across.vectors() * sizeof(uint4) +
                                     (tile_chunks + *window - 1) * chunk_side * job.pitch);
    }
    if (shared_bytes > gpu.shared_bytes_per_block || tuning("TWO", 0)) {
      return false;
    }
    Launch launch = prepare(gpu, workspace);
    launch.tile_chunks = tile_chunks;
    for (const Job& job : jobs_) {
      launch.planes.add(job, divide_up(strips_of(job), warps_),
                        divide_up(job.rows.height(), tile_chunks * chunk_side));
    }
    const std::array kernels = {fused_kernel<P, fused_windows[0]>,
                                fused_kernel<P, fused_windows[1]>,
                                fused_kernel<P, fused_windows[2]>};
    launch_in_bands(gpu, kernels.at(window - fused_windows),
                    {launch.planes.grid(), warps_ * warp_size, shared_bytes},
                    work_for(warps_ * (tile_chunks + *window) * (jobs_[0].across.chunks + *window)),
                    launch);
    return true;
  }

  void launch_apart(const Gpu& gpu, Workspace& workspace) {
    std::size_t vectors = 0;
    int pitch = 0;
    for (Job& job : jobs_) {
      const int lead = round_up(job.radius_y, chunk_side);
      job.down = {lead, 2 * lead / chunk_side + 1};
      job.stored_chunks = divide_up(job.rows.height(), chunk_side) + 2;
      vectors += stored_vectors(job);
      pitch = std::max(pitch, job.pitch);
    }
    uint4* stored = workspace.filtered_rows.reserve<uint4>(gpu, vectors);
    Launch across = prepare(gpu, workspace);
    Launch down = across;
    // Small tiles leave the cache to the weights.
    const int tile_bytes = tuning("TILE", 24) * 1024;
    across.tile_chunks = std::max(tile_bytes / (chunk_side * pitch), 1);
    for (Job& job : jobs_) {
      job.filtered_rows = stored;
      stored += stored_vectors(job);
      across.planes.add(job, divide_up(strips_of(job), warps_),
                        divide_up(job.stored_chunks, across.tile_chunks));
      down.planes.add(job, strips_of(job),
                      divide_up(job.rows.height(), warps_down * warp_chunks * chunk_side));
    }
    launch_in_bands(gpu, across_kernel<P>,
                    {across.planes.grid(), warps_ * warp_size,
                     std::size_t{chunk_side} * across.tile_chunks * pitch},
                    work_for(warps_ * across.tile_chunks * jobs_[0].across.chunks), across);
    launch_in_bands(gpu, down_kernel<P>, {down.planes.grid(), warps_down * warp_size},
                    work_for(warps_down * warp_chunks * jobs_[0].down.chunks), down);
  }

 private:
  static int strips_of(const Job& job) { return divide_up(job.rows.width(), strip_samples(P)); }

  static std::size_t stored_vectors(const Job& job) {
    return std::size_t{chunk_vectors} * strips_of(job) * job.stored_chunks;
  }

  /// For core/bands.cuh, on a GPU that has the matrix instructions but no tensor cores.
  static double work_for(int products) {
    return (P == Precision::half ? 1.0 : 2.0) * products * chunk_side * chunk_side * chunk_side;
  }

  /// Places the bands, and uploads them unless the last frame's are the same.
  Launch prepare(const Gpu& gpu, Workspace& workspace) {
    const double sigma = pass_.parameters.sigma;
    std::vector<double> key{sigma, strip_samples(P)};
    int vectors = 0;
    for (Job& job : jobs_) {
      for (MatrixBand* band : {&job.across, &job.down}) {
        band->offset = vectors;
        vectors += band->vectors();
        key.insert(key.end(), {1.0 * band->lead, 1.0 * band->chunks});
      }
      key.push_back(job.rows.subsampling_y);
      for (const SampleRows::Slot& slot : job.rows.slots) {
        key.insert(key.end(), {1.0 * slot.step, 1.0 * slot.subsampling_x});
      }
    }
    // Room for any sigma, so that one that grows while playing allocates nothing.
    constexpr int max_vectors = 160 * chunk_vectors;
    uint4* const matrices = workspace.matrices.reserve<uint4>(gpu, round_up(vectors, max_vectors));
    if (key != workspace.matrices_key) {
      std::vector<uint4> all(vectors);
      for (const Job& job : jobs_) {
        fill_band_across(job.across, P, job.rows, sigma, all);
        fill_band_down(job.down, P, job.rows, sigma, all);
      }
      upload(gpu, matrices, all.data(), all.size(), "upload the weights");
      workspace.matrices_key = std::move(key);
    }
    Launch launch;
    launch.matrices = matrices;
    launch.sharpens = pass_.parameters.sharpen > 0;
    launch.sharpen = static_cast<float>(pass_.parameters.sharpen);
    launch.detail = pass_.detail;
    return launch;
  }

  const Pass& pass_;
  unsigned warps_;
  std::vector<Job> jobs_;
};

template <Precision P>
void run_in(const Gpu& gpu, const Pass& pass, Workspace& workspace) {
  Layout<P> layout(pass, tuning("WARPS", max_block_warps));
  if (!layout.launch_fused(gpu, workspace)) {
    layout.launch_apart(gpu, workspace);
  }
}

constexpr int detail_threads = 128;
constexpr int detail_rows = 4;

__global__ void add_detail_kernel(const __grid_constant__ SampleRows rows, const FourSamples format,
                                  const Plane detail) {
  const int x = (blockIdx.x * detail_threads + threadIdx.x) * 4;
  const int top = blockIdx.y * detail_rows;
  if (x >= rows.width()) {
    return;
  }
  const imgproc::Column input(rows.input, x * format.bytes(), 4 * format.bytes());
  const imgproc::Column output(rows.output, x * format.bytes(), 4 * format.bytes());
  // All loads come first, so that they are in flight together.
  uint2 own[detail_rows];
  float added[detail_rows][4];
#pragma unroll
  for (int i = 0; i < detail_rows; ++i) {
    const int y = min(top + i, rows.height() - 1);
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      added[i][n] = __ldg(reinterpret_cast<const float*>(detail.row(y)) +
                          min(x + n, rows.width() - 1) / rows.period);
    }
    own[i] = format.load(input, y);
  }
#pragma unroll
  for (int i = 0; i < detail_rows; ++i) {
    float values[4];
    format.to_floats(own[i], values);
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      values[n] = fmaf(added[i][n], format.level(), values[n]);
    }
    if (top + i < rows.height()) {
      format.store(output, top + i, format.with_copied(format.stored(values), own[i]));
    }
  }
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass, Workspace& workspace) {
  const bool is_byte_blur = pass.planes[0].sample.bytes == 1 && pass.parameters.sharpen == 0;
  (is_byte_blur ? run_in<Precision::half> : run_in<Precision::split>)(gpu, pass, workspace);
}

void add_detail(const Gpu& gpu, const SampleRows& rows, const Plane& detail) {
  const dim3 grid(divide_up(rows.width(), 4 * detail_threads),
                  divide_up(rows.height(), detail_rows));
  launch(gpu, add_detail_kernel, {grid, detail_threads}, rows, FourSamples(rows), detail);
}

}  // namespace cudavision::gaussian
