#include <cerrno>
#include <fstream>
#include <random>

#include "numeric/message.hpp"
#include "ogive/bank.hpp"

namespace ogive {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

[[noreturn]] void fail(const char* action, const fs::path& path) {
  throw fs::filesystem_error(action, path, {errno != 0 ? errno : EIO, std::generic_category()});
}

}  // namespace

Bank Bank::load(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string chunk(1 << 16, '\0');
  while (file && text.size() <= kMaxFileBytes) {
    file.read(chunk.data(), std::ssize(chunk));
    text.append(chunk, 0, file.gcount());
  }
  if (text.size() > kMaxFileBytes) {
    refuse(path.string(), " is larger than ", kMaxFileBytes >> 20,
           " MB, the limit for a bank. Check that it is a bank file.");
  }
  if (!file.eof()) fail("cannot read the bank", path);
  try {
    return from_json(text);
  } catch (const InputError& error) {
    refuse(path.string(), ": ", error.what());
  }
}

void Bank::save(const fs::path& path) const {
  const std::string text = to_json();
  if (text.size() > kMaxFileBytes) {
    refuse("The bank would take over ", kMaxFileBytes >> 20,
           " MB, the limit for a file. Split it.");
  }
  if (fs::is_other(path)) {
    refuse(path.string(), " is a device or a pipe, which saving would replace. Name a file.");
  }
  const fs::path target = fs::weakly_canonical(path);
  const fs::path temporary =
      target.parent_path() / message(".ogive-", std::random_device()(), ".partial");
  try {
    std::ofstream file(temporary, std::ios::binary);
    // A bank may hold an answer key, so a file that was private stays private.
    if (file && fs::exists(target)) fs::permissions(temporary, fs::status(target).permissions());
    file << text;
    file.close();
    if (!file) fail("cannot write the bank", path);
    std::error_code problem;
    fs::rename(temporary, target, problem);
    if (problem) throw fs::filesystem_error("cannot write the bank", path, problem);
  } catch (...) {
    std::error_code unused;
    fs::remove(temporary, unused);
    throw;
  }
}

}  // namespace ogive
