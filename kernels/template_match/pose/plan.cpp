// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/template_match/pose/plan.h"

#include <algorithm>
#include <numbers>

#include "kernels/template_match/pose/pyramid.h"

namespace cudavision::template_match {
namespace {

using std::numbers::pi;

/// Enough to measure an agreement by.
constexpr int trial_nodes = 4096;
/// Fewer pixels of a view match too much by chance, and cannot hold four parameters.
constexpr int fewest_view_pixels = 64;
/// The highest scale of one search over its lowest.
constexpr double widest_scale_ratio = 1.6;
/// For what the trials leave out: rounding, and that the frame's pixels do not turn with a view.
constexpr double safety = 0.97;

/// The middles of the fewest equal parts of [-reach, reach] that are no wider than `step`. Their
/// number is odd, so that 0 is one.
std::vector<double> steps_within(double reach, double step) {
  const int each_way = static_cast<int>(std::ceil(reach / step - 0.5));
  std::vector<double> steps;
  for (int i = -each_way; i <= each_way; ++i) {
    steps.push_back(2 * reach * i / (2 * each_way + 1));
  }
  return steps;
}

/// The template on a lattice, in pixels as large as the pitch.
class Trial {
 public:
  Trial(const BoxMeans& picture, Lattice lattice)
      : picture_(picture),
        lattice_(std::move(lattice)),
        colors_(sample([&](Point at) { return picture.mean(at, lattice_.pitch); })) {
    for (const Lattice::Node& node : lattice_.nodes) {
      radius_ = std::max(radius_, std::hypot(lattice_.at(node).x, lattice_.at(node).y));
    }
  }

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] double pitch() const { return lattice_.pitch; }
  [[nodiscard]] double radius() const { return radius_; }

  [[nodiscard]] std::vector<Color> sample(const std::function<Color(Point)>& color_at) const {
    std::vector<Color> colors(lattice_.nodes.size());
    std::ranges::transform(lattice_.nodes, colors.begin(),
                           [&](const Lattice::Node& node) { return color_at(lattice_.at(node)); });
    return colors;
  }

  /// The variance of `colors`, times the area that the lattice stands for.
  [[nodiscard]] double energy(const std::vector<Color>& colors) const {
    return colors.empty()
               ? 0
               : sum_of_squares(colors) / colors.size() * lattice_.count * pitch() * pitch();
  }
  [[nodiscard]] double energy() const { return energy(colors_); }

  /// With itself, turned and scaled about `pivot` and then shifted. What leaves it is left out.
  [[nodiscard]] double agreement_after(Point shift, double turn = 0, double scale = 1,
                                       Point pivot = {}, double blur = 1) const {
    const double a = scale * std::cos(turn);
    const double b = scale * std::sin(turn);
    std::vector<Color> kept;
    std::vector<Color> moved;
    for (std::size_t i = 0; i < colors_.size(); ++i) {
      const Point from = lattice_.at(lattice_.nodes[i]);
      const Point arm{from.x - pivot.x, from.y - pivot.y};
      const Point to{pivot.x + shift.x + a * arm.x - b * arm.y,
                     pivot.y + shift.y + b * arm.x + a * arm.y};
      if (picture_.opacity(to, pitch()) > 0.1) {
        kept.push_back(colors_[i]);
        moved.push_back(picture_.mean(to, blur * pitch()));
      }
    }
    return 2 * kept.size() > colors_.size() ? agreement(kept, moved) : 0;
  }

 private:
  const BoxMeans& picture_;
  Lattice lattice_;
  std::vector<Color> colors_;
  double radius_ = 1;
};

class Planner {
 public:
  /// For the scales from `low` to `high`, which are some of `range`.
  Planner(const BoxMeans& picture, const PoseRange& range, double low, double high)
      : picture_(picture),
        turn_(range.angle * pi / 180),
        scales_(range.min_scale < range.max_scale),
        low_(low),
        middle_(std::sqrt(low * high)),
        // Shrinking by a little would only blur.
        final_pitch_(middle_ < 0.75 ? 1 / middle_ : 1),
        full_(picture, inner_lattice(0, 4 * trial_nodes)) {
    is_thin_ = !can_spare(1.5, 0.2);
  }

  [[nodiscard]] SearchPlan plan() const {
    SearchPlan made;
    for (int level = level_count - 1; level >= 0; --level) {
      const Trial top = view_trial(level);
      if (level > 0 && (top.lattice().count < fewest_view_pixels || !is_thick_on(level))) {
        continue;
      }
      made = views_for(level, top);
      if (level == 0 || is_selective(top, made.survival)) {
        break;
      }
    }
    made.final_pitch = final_pitch_;
    made.is_thin = is_thin_;
    // Too few pixels would score well by chance.
    const bool is_all_border = 4 * inner_lattice(1, 1).count < full_.lattice().count;
    made.lowest_opacity = is_all_border ? 0.5F : is_thin_ ? 0.9F : 0.98F;
    made.peak_tolerance = peak_tolerance_for(made);
    for (int level = made.level; level > 0; level = finer_level(level)) {
      made.stages.push_back(coarse_stage(level));
    }
    const int border = is_thin_ ? 0 : 1;
    made.stages.push_back(full_size_stage(Purpose::climb, border));
    // The trials know nothing of what lies round the template, which a thin one's fit sees.
    made.stages.back().survival.agreement *= is_thin_ ? 0.7F : 1;
    made.stages.push_back(full_size_stage(Purpose::settle, can_spare(2, 0.5) ? 2 : border));
    made.stages.push_back(full_size_stage(Purpose::reclimb, 0));
    made.roundness = roundness_for(made);
    return made;
  }

 private:
  /// Without a `border` of pixels, which the frame mixes with what lies round the template.
  [[nodiscard]] Lattice inner_lattice(double border, int most) const {
    return picture_.lattice(final_pitch_, (2 * border + 1) * final_pitch_, border > 0 ? 0.97 : 0.6,
                            most);
  }

  /// Whether a `share` of the template's pixels and of its variance lies inside a border.
  [[nodiscard]] bool can_spare(double border, double share) const {
    const Trial inside(picture_, inner_lattice(border, trial_nodes));
    return inside.lattice().count >= share * full_.lattice().count &&
           inside.energy() >= share * full_.energy();
  }

  /// At the lowest scale, which loses most.
  [[nodiscard]] Trial view_trial(int level, int most = trial_nodes) const {
    const double pitch = factor_of(level) / low_;
    const Footprint footprint = footprint_of(level, low_, is_thin_);
    // Pixels much finer than the template's own add nothing to a trial.
    return {picture_, picture_.lattice(level == 0 ? std::max(pitch, 0.5) : pitch, footprint.side,
                                       footprint.lowest_opacity, most)};
  }

  /// Whether views have pixels wherever the cells fall, and not only where a trial's lattice does.
  [[nodiscard]] bool is_thick_on(int level) const {
    const double pitch = factor_of(level) / low_;
    const Footprint footprint = footprint_of(level, low_, is_thin_);
    return picture_.lattice(pitch, footprint.side + pitch, footprint.lowest_opacity, 1).count >=
           fewest_view_pixels / 4;
  }

  [[nodiscard]] Survival survival_of(double energy, double lowest_agreement) const {
    constexpr double least = 0.01;
    return {static_cast<float>(std::clamp(energy / std::max(full_.energy(), least), least, 1.0)),
            static_cast<float>(std::max(safety * lowest_agreement, least))};
  }

  /// The widest step, in radians or in the logarithm of the scale, half of which costs little.
  static double widest_step(const Trial& top, const std::function<double(double)>& agreement_at) {
    constexpr double enough = 0.88;
    double half = 0;
    for (const double pixels_at_the_rim : {0.7, 0.5, 0.35}) {
      half = std::min(pixels_at_the_rim * std::max(top.pitch(), 1.0) / top.radius(), 0.2);
      if (std::min(agreement_at(half), agreement_at(-half)) >= enough) {
        break;
      }
    }
    return 2 * half;
  }

  [[nodiscard]] SearchPlan views_for(int level, const Trial& top) const {
    SearchPlan made;
    made.level = level;
    made.angles = steps_within(
        turn_, widest_step(top, [&](double turn) { return top.agreement_after({}, turn); }));
    const double growth = std::log(middle_ / low_);
    made.scales = steps_within(growth, widest_step(top, [&](double change) {
                                 return top.agreement_after({}, 0, std::exp(change));
                               }));
    for (double& scale : made.scales) {
      scale = middle_ * std::exp(scale);
    }
    const double half_pixel = factor_of(level) / low_ / 2;
    // A blurred view scores less at best, but may score more at worst.
    double best = -1;
    for (const double blur : {1.0, 1.5, 2.0}) {
      double lowest = top.agreement_after({}, 0, 1, {}, blur);
      for (int corner = 0; corner < 16 && lowest > best; ++corner) {
        const auto sign = [&](int bit) { return (corner >> bit & 1) * 2 - 1; };
        lowest = std::min(
            lowest, top.agreement_after({sign(0) * half_pixel, sign(1) * half_pixel},
                                        sign(2) * turn_ / made.angles.size(),
                                        std::exp(sign(3) * growth / made.scales.size()), {}, blur));
      }
      if (lowest <= best) {
        break;
      }
      best = lowest;
      made.blur = blur;
    }
    made.survival = survival_of(top.energy(), best);
    return made;
  }

  /// A cell that is two away from a match can outscore the nearest one, if the template is that
  /// much like itself there: as a curved edge is, slid along itself.
  [[nodiscard]] double peak_tolerance_for(const SearchPlan& made) const {
    const Trial top = view_trial(made.level, trial_nodes / 16);
    // In halves of a cell and of the step between angles.
    constexpr int reach = 4;
    const double half_pixel = factor_of(made.level) / middle_ / 2;
    const double half_turn = turn_ / made.angles.size();
    const int turns = made.angles.size() > 1 ? reach : 0;
    double highest = 0;
    for (int turn = -turns; turn <= turns; ++turn) {
      for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
          if (std::max({std::abs(x), std::abs(y), std::abs(turn)}) == reach) {
            highest = std::max(highest, top.agreement_after({x * half_pixel, y * half_pixel},
                                                            turn * half_turn, 1, {}, made.blur));
          }
        }
      }
    }
    return std::max(highest - made.survival.agreement, 0.0);
  }

  /// Whether a fair match stands out on a level: by a high score, or by one that is many standard
  /// deviations of chance, as that of a fine texture is. What a level loses of a smooth template
  /// lies at its border, and the less is left, the more pixels it takes to place it.
  static bool is_selective(const Trial& top, const Survival& survival) {
    const double score = survival.lowest(0.8F);
    const int pixels = top.lattice().count;
    const double independent = pixels * (1 - std::abs(top.agreement_after({top.pitch(), 0}))) *
                               (1 - std::abs(top.agreement_after({0, top.pitch()})));
    // For a long reach, the next level's views would cost more than this one's false peaks.
    const bool is_long = top.radius() >= 11 * top.pitch();
    return (score >= (is_long ? 0.28 : 0.45) && survival.energy >= (is_long ? 0.25 : 0.45)) ||
           (survival.agreement >= 0.35 && score * std::sqrt(independent) >= 3);
  }

  /// The mean of pixels of `side` at the corners of a square.
  [[nodiscard]] Color mean_of_four(Point at, double side, Point before, Point after) const {
    Color sum{};
    for (int corner = 0; corner < 4; ++corner) {
      const bool right = corner % 2 == 1;
      const bool below = corner / 2 == 1;
      // As linear interpolation weighs them.
      const double weight = (right ? before.x : after.x) / (before.x + after.x) *
                            (below ? before.y : after.y) / (before.y + after.y);
      const Color own = picture_.mean(
          {at.x + (right ? after.x : -before.x), at.y + (below ? after.y : -before.y)}, side);
      for (int c = 0; c < max_channels; ++c) {
        sum[c] += weight * own[c];
      }
    }
    return sum;
  }

  /// Of `wanted`, with a level that is interpolated on its pixels and between them.
  [[nodiscard]] Survival survival_on(int level, const Trial& trial,
                                     const std::vector<Color>& wanted) const {
    const double pixel = factor_of(level) / low_;
    double lowest = 1;
    for (const Point phase : {Point{0, 0}, Point{0.5, 0}, Point{0, 0.5}, Point{0.5, 0.5}}) {
      const Point before{phase.x * pixel, phase.y * pixel};
      lowest =
          std::min(lowest, agreement(wanted, trial.sample([&](Point at) {
                     return mean_of_four(at, pixel, before, {pixel - before.x, pixel - before.y});
                   })));
    }
    return survival_of(trial.energy(wanted), lowest);
  }

  [[nodiscard]] StagePlan coarse_stage(int level) const {
    const double pixel = factor_of(level) / middle_;
    // This spreads as much as linear interpolation does on average.
    const Point reach{0.4 * pixel, 0.4 * pixel};
    const auto color_at = [&](Point at) { return mean_of_four(at, pixel, reach, reach); };
    const auto lattice = [&](int most) {
      return picture_.lattice(std::max(pixel, 1.0), 2.2 * pixel + 1.5, 0.97, most);
    };
    const Trial trial(picture_, lattice(trial_nodes));
    return {level,
            Purpose::climb,
            {lattice(max_fit_samples / 4), picture_.channels(), color_at, {turn_ > 0, scales_}},
            survival_on(level, trial, trial.sample(color_at))};
  }

  [[nodiscard]] StagePlan full_size_stage(Purpose purpose, int border) const {
    const auto color_at = [&](Point at) { return picture_.mean(at, final_pitch_); };
    const Lattice lattice = inner_lattice(border, max_fit_samples);
    const Trial trial(picture_, lattice);
    return {
        0,
        purpose,
        {lattice, picture_.channels(), color_at, {turn_ > 0, scales_, purpose == Purpose::settle}},
        survival_on(0, trial, trial.sample(color_at))};
  }

  [[nodiscard]] Roundness roundness_for(const SearchPlan& made) const {
    constexpr double alike = 0.9;
    // A stage with this many pixels to the rim shows any mark but a speck.
    constexpr double telling_radius = 24;
    const Trial top = view_trial(made.level);
    const double view_step = 2 * turn_ / made.angles.size();
    Roundness round;
    round.pivot =
        SteepestDescent(top.lattice(), picture_.channels(),
                        [&](Point at) { return picture_.mean(at, top.pitch()); }, {.angle = true})
            .pivot();
    const auto is_alike = [&](double turn) {
      return top.agreement_after({}, turn, 1, round.pivot) >= alike;
    };
    if (made.angles.size() == 1 || !is_alike(2 * view_step) || !is_alike(-2 * view_step)) {
      return {};
    }
    const auto radius_on = [&](const StagePlan& stage) {
      return full_.radius() / std::max(factor_of(stage.level) / middle_, final_pitch_);
    };
    while (made.stages[round.stage].level > 0 &&
           radius_on(made.stages[round.stage]) < telling_radius) {
      ++round.stage;
    }
    const double step = 2 / std::min(radius_on(made.stages[round.stage]), 4 * telling_radius);
    for (const double turn : steps_within(std::min(2 * turn_, pi), step)) {
      // There is no agreement if most of the template has left its place.
      if (const double own = is_alike(turn) ? full_.agreement_after({}, turn, 1, round.pivot) : 0;
          own > 0) {
        round.turns.push_back(turn);
        round.agreement = std::min(round.agreement, own);
      }
    }
    return round;
  }

  const BoxMeans& picture_;
  double turn_;
  bool scales_;
  double low_;
  double middle_;
  double final_pitch_;
  Trial full_;
  bool is_thin_ = false;
};

}  // namespace

Footprint footprint_of(int level, double scale, bool is_thin) {
  const double pixel = factor_of(level) / scale;
  if (level > 0) {
    return {2 * pixel + 2, 0.97};
  }
  return is_thin ? Footprint{pixel, 0.6} : Footprint{pixel + 2, 0.97};
}

std::vector<SearchPlan> plan_searches(const BoxMeans& picture, const PoseRange& range) {
  const double ratio = range.max_scale / range.min_scale;
  const int count =
      std::max(static_cast<int>(std::ceil(std::log(ratio) / std::log(widest_scale_ratio))), 1);
  const auto scale = [&](int index) {
    return range.min_scale * std::pow(ratio, 1.0 * index / count);
  };
  std::vector<SearchPlan> plans;
  plans.reserve(count);
  for (int i = 0; i < count; ++i) {
    plans.push_back(Planner(picture, range, scale(i), scale(i + 1)).plan());
  }
  return plans;
}

}  // namespace cudavision::template_match
