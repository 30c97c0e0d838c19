// graft-doctor [--full] [--json]: tells what Graft finds on this machine, and tests it on every device. The library
// must lie beside it. Progress goes to stderr, and the report to stdout. It exits with 1 if anything fails.
#include <algorithm>
#include <cctype>
#include <fstream>
#include <iostream>
#include <set>
#include <string>

#include "doctor.h"

namespace {

void print(std::ostream& out, const Report& report, const std::string& indent = "") {
  for (const auto& [key, value] : report.items()) {
    if (report.is_array()) {
      print(out, value, indent);
      out << '\n';
    } else if (value.is_structured()) {
      out << indent << key << ":\n";
      print(out, value, indent + "  ");
    } else {
      out << indent << key << ": " << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
    }
  }
}

std::set<std::string> in_lower_case(char** first, char** end) {
  std::set<std::string> options;
  for (; first != end; ++first) {
    std::string option = *first;
    std::ranges::transform(option, option.begin(), [](unsigned char letter) { return std::tolower(letter); });
    options.insert(option);
  }
  return options;
}

}  // namespace

int main(int count, char** arguments) try {
  std::set<std::string> options = in_lower_case(arguments + 1, arguments + count);
  const bool full = options.erase("--full") != 0, json = options.erase("--json") != 0;
  if (!options.empty()) {
    std::cerr << "Usage: graft-doctor [--full] [--json]\n";
    return 2;
  }
  const auto write = [&](std::ostream& out, const Report& report) {
    if (json) {
      out << report.dump(2, ' ', true, Report::error_handler_t::replace) << '\n';
    } else {
      print(out, report);
    }
    return !out.flush().fail();
  };
  const char* file_name = json ? "graft-report.json" : "graft-report.txt";
  const auto save = [&](const Report& report) {
    std::ofstream file(file_name);
    return write(file, report);
  };
  const Report report = examine(full, [&](const Report& so_far) {
    std::cerr << so_far["unfinished"].get<std::string>() << "...\n";
    if (full) save(so_far);  // If this step hangs or ends the program, the file names it.
  });
  write(std::cout, report);
  if (full && save(report)) {
    std::cerr << "The report to send in is " << file_name << ", in the current folder.\n";
  } else if (full) {
    std::cerr << file_name << " cannot be written in the current folder: copy the report from above.\n";
  }
  return report["healthy"] ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "graft-doctor: " << error.what() << '\n';
  return 1;
}
