// SPDX-License-Identifier: LGPL-2.1-or-later
// The constants of the correlation filter. Learning faster, or doubting less, follows a thing that
// turns for longer, but also leaves with an occluder more often.
#pragma once

namespace cudavision::tracker::dcf {

// The window.

inline constexpr int cells = 32;
inline constexpr int samples_per_cell = 4;
/// The side of a square box, in cells.
inline constexpr float box_cells = 8.5F;
/// A longer box gets oblong cells, or it would leave no room to search.
inline constexpr float max_aspect = 3;
/// How far from the middle a peak may lie, in cells.
inline constexpr int max_reach = 12;

// The features.

inline constexpr int directions = 16;
/// Directions with their sign and without, then brightness, two of colour, and gradient energy.
inline constexpr int channels = directions + directions / 2 + 4;
/// Felzenszwalb's truncation of normalised votes.
inline constexpr float max_vote = 0.2F;
/// Gradient energy below this share of the window's mean is not amplified further.
inline constexpr float faint_energy = 0.01F;
inline constexpr float brightness_gain = 0.15F;
inline constexpr float chromaticity_gain = 2;
/// Added to R + G + B, since the hue of a dark pixel is mostly noise.
inline constexpr float dark_sum = 0.3F;

// The colour histograms.

inline constexpr int colour_levels = 16;
/// The share of a box's sides that is taken for the object.
inline constexpr float object_share = 0.8F;
/// The width of the surroundings, in cells.
inline constexpr float surround_cells = 5;
/// A colour with less than this share of both histograms is unlikely to be the object's.
inline constexpr float rare_share = 1e-4F;
/// Beside the filter's response: in finding the peak, and in judging it.
inline constexpr float colour_in_position = 0.5F;
inline constexpr float colour_in_evidence = 0.5F;

// Learning.

/// Of the wanted response, in cells.
inline constexpr float label_sigma = 0.65F;
/// Divided by the learning rate, this is the weight of the last filter: STRCF's mu.
inline constexpr float temporal_weight = 8;
/// ADMM's penalty and iterations, on the first frame and on later ones.
inline constexpr float first_penalty = 30;
inline constexpr int first_iterations = 8;
inline constexpr float later_penalty = 250;
inline constexpr int later_iterations = 2;
/// The long-term filter and the usual evidence learn at this share of the learning rate.
inline constexpr float long_term_share = 0.75F;
/// The first frame fits its own filter better than any other will.
inline constexpr float first_evidence_share = 0.75F;
/// The usual evidence is a plain mean of this many first frames.
inline constexpr int settling_frames = 10;
/// A frame teaches fully from the first score, and next to nothing below the second.
inline constexpr float sure_score = 0.8F;
inline constexpr float unsure_score = 0.4F;
inline constexpr float least_trust = 0.02F;

// Size and refinement.

/// How much larger and smaller the other two windows are, and the share of the best step taken.
inline constexpr float size_step = 0.06F;
inline constexpr float size_gain = 0.7F;
/// The template's match counts from the first ZNCC, and alone from the second.
inline constexpr float loose_zncc = 0.4F;
inline constexpr float rigid_zncc = 0.7F;
/// In fine cells of the template, round the filter's peak.
inline constexpr int refining_radius = 2;

// Finding again.

/// What a match falls short of a score of 1 counts this many times. The doubt rises over the first
/// weak frames, so that a box does not linger on an occluder, and is greater in another window.
inline constexpr float weak_doubt = 1.2F;
inline constexpr float doubting_frames = 4;
inline constexpr float jump_doubt = 2;
/// From this usual ZNCC, a box is found again only if its template agrees.
inline constexpr float unchanging_zncc = 0.9F;
/// A place elsewhere needs this many times the evidence of the expected one.
inline constexpr float jump_ratio = 1.2F;
/// A box in doubt is also sought this many cells to the sides of its last good place.
inline constexpr float neighbour_cells = 14;

}  // namespace cudavision::tracker::dcf
