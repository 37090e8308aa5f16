// A temporary folder for the files of a scenario.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace joulesim {

class Folder {
 public:
  Folder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string path_of(const std::string& name) const { return path_ + "/" + name; }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::remove(path_of(name));  // ext4 waits for the disk when a file is written over.
    std::ofstream(path_of(name)) << text;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "joulesim-XXXXXX";
};

}  // namespace joulesim
