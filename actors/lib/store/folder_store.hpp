#pragma once

#include "actors/lib/store/object_store.hpp"

namespace sixty::storage {

/// Reading it throws once it has been written to.
class unchanging_file : public os::readable {
 public:
  explicit unchanging_file(os::file opened);

  const os::file& handle() const { return file_; }
  bool is_regular() const { return !version_.empty(); }
  const std::string& version() const { return version_; }
  void check_unchanged() const;

  std::uint64_t size() const override { return file_.size(); }
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override;

 private:
  os::file file_;
  std::string version_;
};

std::shared_ptr<object_store> open_folder_store(store_ptr address);

}  // namespace sixty::storage
