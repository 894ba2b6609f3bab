// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/camera_path.h"

#include <complex>

#include "kernels/warp/layout.h"

namespace cudavision::stabilize {
namespace {

constexpr double sigmas_in_window = 3.5;
/// Bounds the work for each frame of a very fast camera.
constexpr std::size_t most_remembered = 4096;

/// The value at time 0 of the straight line through weighted poses.
class Regression {
 public:
  void add(double time, const Pose& pose, double weight) {
    weights_ += weight;
    times_ += weight * time;
    squares_ += weight * time * time;
    for (int n = 0; n < Pose::term_count; ++n) {
      sums_.terms[n] += weight * pose.terms[n];
      moments_.terms[n] += weight * time * pose.terms[n];
    }
  }

  [[nodiscard]] Pose at_zero() const {
    const double determinant = weights_ * squares_ - times_ * times_;
    Pose pose;
    for (int n = 0; n < Pose::term_count && determinant > 0; ++n) {
      pose.terms[n] = (squares_ * sums_.terms[n] - times_ * moments_.terms[n]) / determinant;
    }
    return pose;
  }

 private:
  double weights_ = 0;
  double times_ = 0;
  double squares_ = 0;
  Pose sums_;
  Pose moments_;
};

/// Takes a pose a step on, or back. The similarity is composed, and the other terms only add up,
/// since a homography that is carried through a long pan degenerates.
Pose moved(const Pose& pose, const Pose& step, int direction) {
  Pose next;
  for (int n = 0; n < Pose::term_count; ++n) {
    next.terms[n] = pose.terms[n] + direction * step.terms[n];
  }
  const std::complex place(pose.terms[Pose::dx], pose.terms[Pose::dy]);
  const std::complex shift(step.terms[Pose::dx], step.terms[Pose::dy]);
  const std::complex turn = std::exp(
      1.0 * direction * std::complex(step.terms[Pose::log_scale], step.terms[Pose::radians]));
  const std::complex to = direction > 0 ? turn * place + shift : turn * (place - shift);
  next.terms[Pose::dx] = to.real();
  next.terms[Pose::dy] = to.imag();
  return next;
}

}  // namespace

Pose Pose::of(const Transform2d& transform, Size picture) {
  const Transform2d centre = warp::from_centre(picture);
  auto m = (centre.inverse() * transform * centre).matrix;
  std::ranges::transform(m, m.begin(), [last = m[8]](double entry) { return entry / last; });
  // The derivatives at the centre, as the parts that keep angles and that do not.
  const double xx = m[0] - m[2] * m[6];
  const double xy = m[1] - m[2] * m[7];
  const double yx = m[3] - m[5] * m[6];
  const double yy = m[4] - m[5] * m[7];
  const std::complex turn((xx + yy) / 2, (yx - xy) / 2);
  return {{m[2], m[5], std::arg(turn), std::log(std::abs(turn)), (xx - yy) / 2, (xy + yx) / 2, m[6],
           m[7]}};
}

Transform2d Pose::transform(Size picture) const {
  const std::complex turn = std::exp(std::complex(terms[log_scale], terms[radians]));
  const Transform2d centre = warp::from_centre(picture);
  return centre * Transform2d::shift(terms[dx], terms[dy]) *
         Transform2d{{turn.real() + terms[stretch], terms[shear] - turn.imag(), 0,
                      terms[shear] + turn.imag(), turn.real() - terms[stretch], 0, terms[tilt_x],
                      terms[tilt_y], 1}} *
         centre.inverse();
}

Pose Pose::as(Model model) const {
  Pose kept;
  std::copy_n(terms.begin(),
              model == Model::translation  ? radians
              : model == Model::similarity ? stretch
                                           : term_count,
              kept.terms.begin());
  return kept;
}

void CameraPath::push(const Motion& motion, double elapsed, Size picture) {
  picture_ = picture;
  Frame frame{motion, Pose::of(motion.step, picture), 0, {}};
  if (!frames_.empty()) {
    const Frame& last = frames_.back();
    frame.time = last.time + elapsed;
    if (motion.starts_loss) {
      before_loss_ = last.from_first;
    }
    if (motion.across_loss) {
      frame.from_first = *motion.across_loss * before_loss_;
    } else if (!motion.is_cut) {
      frame.from_first = motion.step * last.from_first;
    }
  }
  frames_.push_back(frame);
}

void CameraPath::pop() {
  const double oldest = frames_[front_++].time - sigmas_in_window * longest_smoothing;
  for (; frames_.front().time < oldest || front_ > most_remembered; --front_) {
    frames_.pop_front();
  }
}

Transform2d CameraPath::locking(Model model) const {
  const Transform2d back =
      Pose::of(frames_[front_].from_first, picture_).as(model).transform(picture_).inverse();
  // A view that has been zoomed without end has nothing to go back to.
  return back.is_finite() && back.inverse().is_finite() ? back : Transform2d{};
}

Transform2d CameraPath::smoothing(Model model, double seconds, int lookahead) const {
  Regression line;
  line.add(0, {}, 1);
  const double now = frames_[front_].time;
  const auto add = [&](std::size_t index, const Pose& pose, double taper) {
    const double time = frames_[index].time - now;
    const bool is_inside = std::abs(time) < sigmas_in_window * seconds;
    if (is_inside) {
      line.add(time, pose, taper * std::exp(-time * time / (2 * seconds * seconds)));
    }
    return is_inside;
  };
  Pose pose;
  for (std::size_t n = front_; n > 0 && !frames_[n].motion.is_cut; --n) {
    pose = moved(pose, frames_[n].step, -1);
    if (!add(n - 1, pose, 1)) {
      break;
    }
  }
  pose = {};
  const std::size_t end = std::min(frames_.size(), front_ + lookahead + 1);
  for (std::size_t n = front_ + 1; n < end && !frames_[n].motion.is_cut; ++n) {
    pose = moved(pose, frames_[n].step, 1);
    // The newest frame comes in with little weight, or its shake would show.
    const double share = static_cast<double>(n - front_) / (lookahead + 1);
    add(n, pose, 1 - share * share);
  }
  return line.at_zero().as(model).transform(picture_);
}

}  // namespace cudavision::stabilize
