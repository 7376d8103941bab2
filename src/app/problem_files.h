#pragma once

#include <optional>
#include <string>
#include <vector>

// What opgauge reads of a reference's surroundings without running Python.

namespace opgauge {

/// The function or file that --reference means: for a GPU MODE problem, its folder and its task.yml
/// both stand for its reference.py. Throws InputError.
std::string resolve_reference(const std::string& text);

/// An operator's name for a reference that was given none.
std::string operator_name_for(const std::string& reference);

/// The cases that the task.yml beside the reference lists in those sections, as shapes. Throws
/// InputError.
std::vector<std::string> listed_cases(const std::string& reference,
                                      const std::vector<std::string>& sections);

std::optional<std::string> submission_beside(const std::string& reference);

}  // namespace opgauge
