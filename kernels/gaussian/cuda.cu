// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays a pass out in tiles, and launches the kernels.
#include "kernels/gaussian/kernels.cuh"

namespace cudavision::gaussian {
namespace {

template <Precision P>
class Layout {
 public:
  Layout(const Gpu& gpu, const Pass& pass, Workspace& workspace)
      : gpu_(gpu),
        sigma_(pass.parameters.sigma),
        workspace_(workspace),
        jobs_(launch_.jobs, pass.planes.size()) {
    const double sharpen = pass.parameters.sharpen;
    launch_.sharpening = {sharpen > 0, static_cast<float>(sharpen), pass.detail};
    for (std::size_t n = 0; n < jobs_.size(); ++n) {
      const SampleRows& rows = jobs_[n].rows = pass.planes[n];
      jobs_[n].format = FourSamples(rows);
      jobs_[n].radius_y = radius_for(sigma_, rows.subsampling_y);
    }
  }

  void run() {
    if (!try_fused<2>() && !try_fused<3>() && !try_fused<5>()) {
      launch_apart();
    }
  }

 private:
  static constexpr int threads = block_warps * warp_size;

  /// False if the window or the tile is too large.
  template <int Chunks>
  bool try_fused() {
    constexpr int lead = (Chunks - 1) * chunk_side / 2;
    if (jobs_[0].radius_y > lead) {
      return false;
    }
    const std::size_t chunk_bytes = lay_out_rows(kept_chunks<P, Chunks>);
    // The chunks of rows that a tile may have. With too few, most would be filtered twice.
    const auto most = static_cast<int>(gpu_.shared_bytes_per_block /
                                       (fused_blocks_per_multiprocessor * chunk_bytes));
    if (most < 2 * (Chunks - 1)) {
      return false;
    }
    const int tile_chunks = launch_.tile_chunks = best_tile_chunks(Chunks - 1, most);
    for (Job& job : jobs_) {
      job.down = {lead, Chunks};
    }
    upload_bands();
    const dim3 grid(divide_up(most_strips(), block_warps), tiles_down(jobs_[0], tile_chunks),
                    jobs_.size());
    const int staged = tile_chunks + Chunks - 1;
    launch_in_bands(gpu_, fused_kernel<P, Chunks>, {grid, threads, staged * chunk_bytes},
                    work_for(block_warps * staged * (jobs_[0].across.chunks + Chunks)), launch_);
    return true;
  }

  /// Tall tiles filter fewer rows twice, but a last wave of few blocks takes as long as a full one.
  [[nodiscard]] int best_tile_chunks(int overlap, int most_staged) const {
    constexpr int start_in_chunks = 2;
    const auto cost = [&](int chunks) {
      int blocks = 0;
      for (const Job& job : jobs_) {
        blocks += divide_up(strips_of(job), block_warps) * tiles_down(job, chunks);
      }
      return divide_up(blocks, fused_blocks_per_multiprocessor * gpu_.multiprocessors) *
             (chunks + overlap + start_in_chunks);
    };
    int best = 1;
    for (int chunks = 2; chunks + overlap <= most_staged; ++chunks) {
      best = cost(chunks) < cost(best) ? chunks : best;
    }
    return best;
  }

  void launch_apart() {
    const std::size_t chunk_bytes = lay_out_rows(1);
    // Small tiles leave the cache to the weights.
    constexpr std::size_t tile_bytes = 24 << 10;
    launch_.tile_chunks = std::max(static_cast<int>(tile_bytes / chunk_bytes), 1);
    const auto vectors_of = [](const Job& job) {
      return std::size_t{stored_vectors} * strips_of(job) * job.stored_chunks;
    };
    std::size_t vectors = 0;
    for (Job& job : jobs_) {
      const int lead = round_up(job.radius_y, chunk_side);
      job.down = {lead, 2 * lead / chunk_side + 1};
      job.stored_chunks = tiles_down(job, 1) + 2;
      vectors += vectors_of(job);
    }
    uint4* stored = workspace_.filtered_rows.reserve<uint4>(gpu_, vectors);
    for (Job& job : jobs_) {
      job.filtered_rows = std::exchange(stored, stored + vectors_of(job));
    }
    upload_bands();

    const Job& first = jobs_[0];
    const dim3 across(divide_up(most_strips(), block_warps),
                      divide_up(first.stored_chunks, launch_.tile_chunks), jobs_.size());
    launch_in_bands(gpu_, across_kernel<P>, {across, threads, launch_.tile_chunks * chunk_bytes},
                    work_for(block_warps * launch_.tile_chunks * first.across.chunks), launch_);
    const dim3 down(most_strips(), tiles_down(first, warps_down * warp_chunks), jobs_.size());
    launch_in_bands(gpu_, down_kernel<P>, {down, warps_down * warp_size},
                    work_for(warps_down * warp_chunks * first.down.chunks), launch_);
  }

  /// Returns the shared memory that 16 rows of a tile take.
  std::size_t lay_out_rows(int min_chunks) {
    int most_pitch = 0;
    for (Job& job : jobs_) {
      const int bytes = job.rows.sample.bytes;
      const int reach = reach_of(job.rows, sigma_);
      job.across.lead = round_up(reach, 4);
      job.across.chunks = std::max(divide_up(job.across.lead + reach, chunk_side) + 1, min_chunks);
      job.reach = reach * bytes;
      job.margin =
          std::max(round_up(job.across.lead * bytes, imgproc::vector_bytes), imgproc::vector_bytes);
      // The last chunk may read past the margin.
      const int read_past = ((job.across.chunks - 1) * chunk_side - job.across.lead) * bytes;
      const int width =
          job.margin + block_warps * strip_samples<P> * bytes + std::max(job.margin, read_past);
      // With an odd count of chunks, the rows that a warp reads together share no banks.
      job.pitch = (divide_up(width, chunk_side * bytes) | 1) * chunk_side * bytes;
      most_pitch = std::max(most_pitch, job.pitch);
    }
    return std::size_t{chunk_side} * most_pitch;
  }

  /// Places the bands, and uploads them unless the last frame's are the same.
  void upload_bands() {
    std::vector<double> key{sigma_, chunk_matrices<P>};
    int vectors = 0;
    for (Job& job : jobs_) {
      for (MatrixBand* band : {&job.across, &job.down}) {
        band->offset = vectors;
        vectors += band->chunks * chunk_vectors<P>;
        key.insert(key.end(), {1.0 * band->lead, 1.0 * band->chunks});
      }
      key.push_back(job.rows.subsampling_y);
      for (const SampleRows::Slot& slot : job.rows.slots) {
        key.insert(key.end(), {1.0 * slot.step, 1.0 * slot.subsampling_x});
      }
    }
    // Room for any sigma and format, so that nothing is allocated or lost when they change.
    constexpr int max_vectors = 200 * chunk_vectors<Precision::split>;
    uint4* const matrices =
        workspace_.matrices.reserve<uint4>(gpu_, round_up(vectors, max_vectors));
    launch_.matrices = matrices;
    if (key != workspace_.matrices_key) {
      std::vector<uint4> all(vectors);
      for (const Job& job : jobs_) {
        fill_band_across<P>(job.across, job.rows, sigma_, all);
        fill_band_down<P>(job.down, job.rows, sigma_, all);
      }
      upload(gpu_, matrices, all.data(), all.size(), "upload the weights");
      workspace_.matrices_key = std::move(key);
    }
  }

  static int strips_of(const Job& job) { return divide_up(job.rows.width(), strip_samples<P>); }

  [[nodiscard]] int most_strips() const {
    return strips_of(std::ranges::max(jobs_, {}, strips_of));
  }

  static int tiles_down(const Job& job, int chunks) {
    return divide_up(job.rows.height(), chunks * chunk_side);
  }

  /// For core/bands.cuh, on a GPU that has the matrix instructions but no tensor cores.
  static double work_for(int products) {
    return 1.0 * products * chunk_matrices<P> * chunk_side * chunk_side * chunk_side;
  }

  const Gpu& gpu_;
  double sigma_;
  Workspace& workspace_;
  Launch launch_;
  std::span<Job> jobs_;
};

constexpr int detail_threads = 128;
constexpr int detail_rows = 8;

__global__ void add_detail_kernel(const __grid_constant__ SampleRows rows, const FourSamples format,
                                  const Plane detail) {
  const int x = (blockIdx.x * detail_threads + threadIdx.x) * 4;
  const int top = blockIdx.y * detail_rows;
  if (x >= rows.width()) {
    return;
  }
  const int count = rows.height() - top;
  uint2 stored[detail_rows];
  format.load<1>({rows.input, x * format.bytes(), top, 4 * format.bytes()}, count, stored);
  const int last_pixel = rows.width() / rows.period - 1;
  int pixels[4];
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    pixels[n] = min(rows.period == 3 ? (x + n) / 3 : (x + n) >> rows.period / 2, last_pixel);
  }
#pragma unroll
  for (int i = 0; i < detail_rows; ++i) {
    const auto* const added = reinterpret_cast<const float*>(detail.row(top + min(i, count - 1)));
    float values[4];
    format.to_floats(stored[i], values);
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      values[n] = format.clamped(fmaf(__ldg(added + pixels[n]), format.level(), values[n]));
    }
    stored[i] = format.with_copied(format.stored(values), stored[i]);
  }
  format.store<1>({rows.output, x * format.bytes(), top, 4 * format.bytes()}, count, stored);
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass, Workspace& workspace) {
  // Sharpening amplifies the error, which gaussian.h bounds.
  constexpr double max_half_sharpen = 2.5;
  if (pass.planes[0].sample.bytes == 1 && pass.parameters.sharpen <= max_half_sharpen &&
      pass.detail.data == nullptr) {
    Layout<Precision::half>(gpu, pass, workspace).run();
  } else {
    Layout<Precision::split>(gpu, pass, workspace).run();
  }
}

void add_detail(const Gpu& gpu, const SampleRows& rows, const Plane& detail) {
  const dim3 grid(divide_up(rows.width(), 4 * detail_threads),
                  divide_up(rows.height(), detail_rows));
  launch(gpu, add_detail_kernel, {grid, detail_threads}, rows, FourSamples(rows), detail);
}

}  // namespace cudavision::gaussian
