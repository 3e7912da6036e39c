#include "tools/web/embedded.h"

// The assembler reads the files, as a compiler would take long over a megabyte of literals.
#define SALVO_EMBED(name, file)                                                                \
  asm(".pushsection .rodata\nsalvo_" #name "_begin: .incbin \"" SALVO_EMBEDDED_FOLDER "/" file \
      "\"\nsalvo_" #name "_end:\n.popsection");                                                \
  extern "C" [[gnu::visibility("hidden")]] const char salvo_##name##_begin[];                  \
  extern "C" [[gnu::visibility("hidden")]] const char salvo_##name##_end[];                    \
  std::string_view salvo::embedded_##name() { return {salvo_##name##_begin, salvo_##name##_end}; }

SALVO_EMBED(html, "index.html")
SALVO_EMBED(style, "main.css")
SALVO_EMBED(script, "main.js")
SALVO_EMBED(weapon_proto, "weapon.binpb")
