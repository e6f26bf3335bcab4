#include "report/plain_text.h"

#include "base/text.h"

// The length of the printable character at `bytes` (RFC 3629), or 0 if there is none.
static int printable_length(const unsigned char* bytes) {
  if (bytes[0] < 0x80) return bytes[0] >= ' ' && bytes[0] != 0x7f;
  if (bytes[0] < 0xc2 || bytes[0] > 0xf4) return 0;
  int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
  unsigned code = bytes[0] & (0x7fU >> length);
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3fU);
  }
  static const unsigned least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
  bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < least[length] || is_surrogate || code > 0x10ffff ? 0 : length;
}

const char* plain_text(const char* text) {
  Text plain = {0};
  while (*text) {
    int length = printable_length((const unsigned char*)text);
    if (length)
      text_append(&plain, text, (size_t)length);
    else
      text_printf(&plain, "\\x%02x", (unsigned char)*text);
    text += length ? length : 1;
  }
  return text_string(&plain);
}
