// SPDX-License-Identifier: LGPL-2.1-or-later
// The way of a frame through the search, on either processor.
#include "kernels/template_match/pose/pose_match.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "kernels/core/memory.h"
#include "kernels/template_match/fft_correlation.h"
#include "kernels/template_match/pose/model.h"
#include "kernels/template_match/pose/overlap.h"

namespace cudavision::template_match {

struct PoseWorkspace {
  Model model;
  // The model's arrays, in the processor's memory.
  Scratch views;
  Scratch view_planes;
  Scratch stages;
  Scratch samples;
  Scratch texels;
  Fitter fitter;
  Volume all_views;

  Scratch levels[level_count];
  Scratch scores;
  Scratch census;
  Scratch census_result;
  Scratch candidates;
  Scratch fitted;
  Scratch matches;
  Scratch match_count;
  Scratch match_count_result;
  Scratch turned;
  int capacity = 1 << 14;  ///< For candidates. It grows when a frame has more.
};

namespace {

using std::numbers::pi;

constexpr int max_candidates = 1 << 22;
/// Of the exhaustive search.
constexpr double max_products = 2e13;
constexpr const char* action = "match the template";

double rounded(double number) { return std::round(number * 1e4) / 1e4 + 0.0; }

Size size_of(const Rect& area) { return {area.width, area.height}; }

void check_work(const Model& model, Size roi) {
  constexpr int least_per_cell = 256;
  double products = 0;
  for (const Search& search : model.searches) {
    const Size level = size_on(search.level, roi);
    for (const View& view :
         std::span(model.views).subspan(search.first_view, search.angles * search.scales)) {
      const Rect cells = view.cells_within({0, 0, level.width, level.height}, level);
      products += 1.0 * std::max(cells.width, 0) * std::max(cells.height, 0) * model.channels *
                  std::max(view.window.width * view.window.height, least_per_cell);
    }
  }
  if (products > max_products) {
    refuse_search("more than 2 x 10^13 products for each frame");
  }
}

template <class Processor>
class FrameSearch {
 public:
  FrameSearch(const Processor& processor, PoseWorkspace& workspace, const Planes& scene,
              const Parameters& parameters)
      : processor_(processor),
        workspace_(workspace),
        model_(workspace.model),
        parameters_(parameters),
        fitter_(workspace.fitter) {
    fitter_.pyramid.levels[0] = scene;
    for (const Search& search : model_.searches) {
      shrink_to(search.level);
      chance_agreement_ =
          std::min(chance_agreement_, static_cast<float>(search.roundness.agreement));
    }
  }

  [[nodiscard]] bool is_incomplete() const { return is_incomplete_; }

  /// The likeliest candidates go first. If they give enough matches, only those of the others are
  /// fitted that could still take a place.
  std::vector<Hypothesis> run() {
    const auto min_score = static_cast<float>(parameters_.min_score);
    const float lowest_listed = list_candidates(min_score);
    const int likeliest = 256 + 16 * parameters_.max_matches;
    const float first_tried = census_.count > 2 * likeliest
                                  ? std::max(census_.lowest_of_best(likeliest), lowest_listed)
                                  : lowest_listed;
    std::vector<Hypothesis> matches = fit_candidates(first_tried, min_score);
    const auto score_to_beat = [&] { return is_full(matches) ? matches.back().score : min_score; };
    if (const float lowest = score_to_beat(); std::max(lowest, lowest_listed) < first_tried) {
      matches = fit_candidates(lowest, lowest);
      // A new match can suppress several of the first.
      if (!is_full(matches) && lowest > min_score) {
        matches = fit_candidates(lowest_listed, min_score);
      }
    }
    is_incomplete_ = lowest_listed > score_to_beat();
    return matches;
  }

 private:
  [[nodiscard]] bool is_full(const std::vector<Hypothesis>& matches) const {
    return std::ssize(matches) == parameters_.max_matches;
  }

  void shrink_to(int level) {
    constexpr double work_per_run = 200;
    Planes* const levels = fitter_.pyramid.levels;
    if (levels[level].width() > 0) {
      return;
    }
    const int finer = finer_level(level);
    shrink_to(finer);
    levels[level] =
        reserve_planes(processor_, workspace_.levels[level], model_.channels,
                       size_on(level, size_of(parameters_.roi)), levels[0].channels[0].bytes);
    const Shrink shrink{levels[finer], levels[level], factor_of(level) / factor_of(finer)};
    run_step(processor_, shrink.count(), work_per_run * model_.channels, shrink);
  }

  /// Of the cells whose scores are held at once. The results do not depend on it.
  static Size piece_size(Size level, int views) {
    constexpr bool is_cpu = std::is_same_v<Processor, Cpu>;
    const int cells = std::min((1 << 25) / views, is_cpu ? 1 << 18 : 1 << 23);
    const int side = static_cast<int>(std::sqrt(cells));
    const int width = level.width * level.height <= cells
                          ? level.width
                          : divide_up(level.width, divide_up(level.width, side));
    return {width, cells / width};
  }

  void find_peaks(const Search& search, float lowest_prospect, Census* census) {
    constexpr double work_per_index = 400;
    const Planes& level = fitter_.pyramid.levels[search.level];
    Volume volume = workspace_.all_views;
    volume.views += search.first_view;
    volume.angles = search.angles;
    volume.scales = search.scales;
    const Size piece = piece_size({level.width(), level.height()}, volume.view_count());
    for (const Rect& area : cut(level.width(), level.height(), piece.width, piece.height)) {
      const int left = std::max(area.x - 1, 0);
      const int top = std::max(area.y - 1, 0);
      volume.cells = {left, top, std::min(area.x + area.width + 1, level.width()) - left,
                      std::min(area.y + area.height + 1, level.height()) - top};
      volume.scores = workspace_.scores.reserve<std::uint16_t>(processor_, volume.size());
      fill_zero(processor_, volume.scores, volume.size(), action);
      score_views(processor_, level, volume, search.largest_view);
      const FindPeaks peaks{volume,
                            area,
                            factor_of(search.level),
                            search.first_stage,
                            search.survival,
                            search.peak_tolerance,
                            lowest_prospect,
                            census,
                            candidates_,
                            workspace_.capacity};
      run_step(processor_, peaks.count(), work_per_index, peaks);
    }
  }

  /// Returns the lowest prospect that there was room for.
  float list_candidates(float lowest_prospect) {
    auto* const census = workspace_.census.reserve<Census>(processor_, 1);
    auto* const result = reserve_result<Census>(processor_, workspace_.census_result, 1);
    for (;;) {
      candidates_ = workspace_.candidates.reserve<Hypothesis>(processor_, workspace_.capacity);
      fill_zero(processor_, census, 1, action);
      for (const Search& search : model_.searches) {
        find_peaks(search, lowest_prospect, census);
      }
      download(processor_, result, census, 1, action);
      wait(processor_, action);
      census_ = *result;
      if (census_.count <= workspace_.capacity) {
        return lowest_prospect;
      }
      if (census_.count > max_candidates) {
        lowest_prospect = std::max(census_.lowest_of_best(max_candidates), lowest_prospect) +
                          1 / Census::bins_per_unit;
      }
      workspace_.capacity = std::bit_ceil<unsigned>(std::min(census_.count, max_candidates));
    }
  }

  /// Of one hypothesis at worst: on the first stage that it meets, or on all.
  [[nodiscard]] double fit_work(bool to_the_end) const {
    constexpr double work_per_sample = 100;
    double work = 0;
    for (const FitStage& stage : model_.stages) {
      work = std::max(work, work_per_sample * model_.channels * stage.sampling.count *
                                (to_the_end ? 4 * Fitter::max_iterations : 2));
    }
    const double reach = 2 * model_.limits.outline.radius * model_.limits.max_scale;
    return work + (to_the_end ? work_per_sample * model_.channels * reach * reach : 0) + 1;
  }

  /// Those that reach the fitter's lowest prospect at the full size.
  std::vector<Hypothesis> fit_to_the_end(const Hypothesis* from, int count) {
    auto* const matches = reserve_result<Hypothesis>(processor_, workspace_.matches,
                                                     std::max(count, workspace_.capacity));
    int* const counter = workspace_.match_count.reserve<int>(processor_, 1);
    int* const found = reserve_result<int>(processor_, workspace_.match_count_result, 1);
    fill_zero(processor_, counter, 1, action);
    run_group_step(processor_, count, fit_work(true), FitToTheEnd{fitter_, from, matches, counter});
    download(processor_, found, counter, 1, action);
    wait(processor_, action);
    return {matches, matches + *found};
  }

  /// The matches of at least `lowest` among the candidates of at least `lowest_tried`.
  std::vector<Hypothesis> fit_candidates(float lowest_tried, float lowest) {
    if (census_.count == 0) {
      return {};
    }
    fitter_.lowest_prospect = lowest;
    auto* const fitted = workspace_.fitted.reserve<Hypothesis>(processor_, workspace_.capacity);
    run_group_step(processor_, census_.count, fit_work(false),
                   FitOnce{fitter_, candidates_, fitted, lowest_tried});
    // From here on, a round template may suffer from a wrong angle.
    fitter_.lowest_prospect = std::min(lowest, lowest * chance_agreement_);
    std::vector<Hypothesis> matches = fit_to_the_end(fitted, census_.count);
    if (std::ranges::any_of(model_.searches,
                            [](const Search& search) { return !search.roundness.turns.empty(); })) {
      try_other_angles(matches, lowest);
    }
    std::erase_if(matches, [&](const Hypothesis& match) { return match.score < lowest; });
    return suppress_overlaps(std::move(matches), model_.size, parameters_.max_overlap,
                             parameters_.max_matches);
  }

  /// The poses of a match that the top level could not tell from its own.
  [[nodiscard]] std::vector<Hypothesis> turns_of(const Hypothesis& match) const {
    const Roundness& round =
        std::ranges::find(model_.searches, match.origin, &Search::first_stage)->roundness;
    const Offset pivot{static_cast<float>(round.pivot.x), static_cast<float>(round.pivot.y)};
    std::vector<Hypothesis> turns;
    for (const double angle : round.turns) {
      Pose pose = match.pose;
      pose.turn({static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
      pose.x += match.pose.turned(pivot).x - pose.turned(pivot).x;
      pose.y += match.pose.turned(pivot).y - pose.turned(pivot).y;
      if (model_.limits.allows_angle(pose)) {
        turns.push_back({pose, match.score, match.origin + round.stage, match.origin});
      }
    }
    return turns;
  }

  /// Adds the best other angles of each match of a round template.
  void try_other_angles(std::vector<Hypothesis>& matches, float lowest) {
    constexpr double same_place = 0.7;
    constexpr std::size_t places_at_once = 256;
    constexpr std::ptrdiff_t finalists = 4;
    const std::vector<Hypothesis> places =
        suppress_overlaps(matches, model_.size, same_place, matches.size());
    fitter_.lowest_prospect = lowest;
    for (std::size_t first = 0; first < places.size(); first += places_at_once) {
      std::vector<Hypothesis> all;
      std::vector<std::size_t> ends;
      for (std::size_t i = first; i < std::min(first + places_at_once, places.size()); ++i) {
        std::ranges::copy(turns_of(places[i]), std::back_inserter(all));
        ends.push_back(all.size());
      }
      if (all.empty()) {
        continue;
      }
      auto* const turned =
          reserve_result<Hypothesis>(processor_, workspace_.turned, std::bit_ceil(all.size()));
      std::ranges::copy(all, turned);
      run_group_step(processor_, static_cast<int>(all.size()), fit_work(false),
                     FitOnce{fitter_, turned, turned, Hypothesis::given_up});
      wait(processor_, action);
      Hypothesis* kept = turned;
      for (Hypothesis* begin = turned; const std::size_t end : ends) {
        std::ranges::stable_sort(begin, turned + end, std::greater(), &Hypothesis::score);
        for (const Hypothesis& best : std::span(begin, std::min(finalists, turned + end - begin))) {
          *kept++ = best;
        }
        begin = turned + end;
      }
      std::ranges::copy(fit_to_the_end(turned, static_cast<int>(kept - turned)),
                        std::back_inserter(matches));
    }
  }

  const Processor& processor_;
  PoseWorkspace& workspace_;
  const Model& model_;
  const Parameters& parameters_;
  Fitter fitter_;
  float chance_agreement_ = 1;
  Census census_;
  Hypothesis* candidates_ = nullptr;
  bool is_incomplete_ = false;
};

PoseMatch describe(const Hypothesis& match, Size size, const Rect& roi) {
  const Pose& pose = match.pose;
  const Point centre{rounded(roi.x + 1.0 * pose.x), rounded(roi.y + 1.0 * pose.y)};
  const double angle = rounded(std::atan2<double>(pose.sine, pose.cosine) * 180 / pi);
  const double across = std::abs(pose.cosine) * pose.scale;
  const double down = std::abs(pose.sine) * pose.scale;
  const Point half{(across * size.width + down * size.height) / 2,
                   (down * size.width + across * size.height) / 2};
  const auto nearest = [](double number) { return static_cast<int>(std::floor(number + 0.5)); };
  return {centre,
          angle <= -180 ? 180 : angle,
          rounded(pose.scale),
          rounded(match.score),
          {nearest(centre.x + 0.5 - half.x), nearest(centre.y + 0.5 - half.y), nearest(2 * half.x),
           nearest(2 * half.y)}};
}

}  // namespace

PoseMatcher::PoseMatcher() : workspace_(std::make_unique<PoseWorkspace>()) {}

PoseMatcher::~PoseMatcher() = default;

void PoseMatcher::set_template(const Executor& executor, const Template& wanted, int sample_bytes,
                               const PoseRange& range) {
  PoseWorkspace& workspace = *workspace_;
  const Model& model = workspace.model = make_model(wanted, sample_bytes, range);
  const auto store = [&]<class T>(const std::vector<T>& from, Scratch& to) {
    return std::visit(
        [&](const auto& processor) {
          T* const data = to.reserve<T>(processor, from.size() + 1);
          upload(processor, data, from.data(), from.size(), "upload the template");
          return data;
        },
        executor);
  };
  workspace.fitter.limits = model.limits;
  workspace.fitter.stages = store(model.stages, workspace.stages);
  workspace.fitter.samples = store(model.samples, workspace.samples);
  workspace.fitter.texels = store(model.texels, workspace.texels);
  workspace.all_views.views = store(model.views, workspace.views);
  workspace.all_views.planes = store(model.view_planes, workspace.view_planes);
  workspace.all_views.wraps = model.limits.turns_freely;
}

bool PoseMatcher::fits(Size area) const {
  const Model& model = workspace_->model;
  return std::ranges::any_of(model.views, [&](const View& view) {
    Pose pose = view.pose;
    pose.scale = model.limits.min_scale;
    // A pose may stick out by half a pixel on each side.
    return model.limits.confine(pose, {area.width - 1, area.height - 1});
  });
}

PoseMatches PoseMatcher::find(const Executor& executor, const Image& input,
                              const Parameters& parameters) {
  PoseWorkspace& workspace = *workspace_;
  const Model& model = workspace.model;
  const Rect& roi = parameters.roi;
  PoseMatches found;
  if (roi.width == 0 || roi.height == 0) {
    return found;
  }
  check_work(model, size_of(roi));
  // A score that is rounded to the lowest allowed is a match.
  Parameters lenient = parameters;
  lenient.min_score = std::max(parameters.min_score - 4e-5, -1.0);
  std::visit(
      [&](const auto& processor) {
        FrameSearch search(processor, workspace,
                           planes_of(processor, input, roi, model.channels, workspace.levels[0]),
                           lenient);
        for (const Hypothesis& match : search.run()) {
          found.matches.push_back(describe(match, model.size, roi));
        }
        found.is_incomplete = search.is_incomplete();
      },
      executor);
  return found;
}

}  // namespace cudavision::template_match
