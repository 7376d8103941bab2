#pragma once

#include <vector>

#include "base/random.h"
#include "tune/restriction.h"

namespace opgauge::tune {

/// Axes that restrictions tie to one another, and to no others. Its valid rows are listed if they
/// are few enough, and else found by sampling.
class Cluster {
 public:
  /// Throws InputError, which names the restriction that leaves nothing or that fails.
  Cluster(const Axes& axes, const std::vector<size_t>& members,
          std::vector<Restriction> restrictions);

  /// All axes, with just these points, which are sorted and distinct.
  Cluster(const Axes& axes, const std::vector<Point>& points);

  bool is_listed() const { return !rows_.empty(); }

  /// An estimate, unless it is listed.
  double size() const { return size_; }

  /// Sets its axes of the point.
  void write_row(size_t row, Point& point) const;

  /// Sets its axes of each point at random. False if it found no valid row this time.
  bool write_random(std::vector<Point>& points, Random& random) const;

  void keep_valid(std::vector<Point>& points) const;

 private:
  /// One more axis, and the restrictions that can be tested from then on.
  struct Step {
    size_t axis;
    size_t choices;
    std::vector<size_t> restrictions;
  };

  /// Rows whose first axes are chosen.
  struct Partial {
    Choices choices;
    size_t rows = 1;
    double share = 1;  ///< Of the rows tried, those that were valid, over all steps.
    const Restriction* last_straw = nullptr;
    bool has_failures = false;  ///< It may hold rows on which a restriction raises an error.
  };

  /// Rows of a Partial, each with a choice on the next axis.
  struct Extension {
    std::vector<uint32_t> parents;
    std::vector<uint32_t> choices;
  };

  void plan_steps(const Axes& axes, const std::vector<size_t>& members);
  void sift(const Step& step, Extension tried, Partial& partial, Extension& kept) const;
  static void extend(const Step& step, Extension kept, Partial& partial);
  std::optional<Partial> list() const;
  Partial draw(size_t count, Random& random) const;
  void reject_failures(const Partial& partial, const Axes& axes) const;
  bool is_in_list(const Point& point) const;

  size_t axis_count_;
  std::vector<Restriction> restrictions_;
  std::vector<Step> steps_;
  std::u16string rows_;  ///< A choice for each step, row after row, in order.
  double size_ = 0;
};

}  // namespace opgauge::tune
