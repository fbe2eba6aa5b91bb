#include "actors/lib/functions/digests.hpp"

// The newer interface finds the algorithm and allocates for each input, which takes longer than a short one
// does.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md4.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

template <class Context, auto Start, auto Add, auto Finish>
void write_digest(std::string_view input, char* to) {
  Context context;
  Start(&context);
  Add(&context, input.data(), input.size());
  Finish(reinterpret_cast<unsigned char*>(to), &context);
}

}  // namespace

std::optional<digest> find_digest(std::string_view name) {
  const std::string upper = ascii_upper(trim_end(name));
  if (upper == "MD2") fail(errc::unsupported, "sixty does not support MD2. Use SHA2_256.");
  if (upper == "MD4")
    return digest{MD4_DIGEST_LENGTH, write_digest<MD4_CTX, MD4_Init, MD4_Update, MD4_Final>};
  if (upper == "MD5")
    return digest{MD5_DIGEST_LENGTH, write_digest<MD5_CTX, MD5_Init, MD5_Update, MD5_Final>};
  if (upper == "SHA" || upper == "SHA1")
    return digest{SHA_DIGEST_LENGTH, write_digest<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>};
  if (upper == "SHA2_256")
    return digest{SHA256_DIGEST_LENGTH, write_digest<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final>};
  if (upper == "SHA2_512")
    return digest{SHA512_DIGEST_LENGTH, write_digest<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final>};
  return std::nullopt;
}

}  // namespace sixty::functions
