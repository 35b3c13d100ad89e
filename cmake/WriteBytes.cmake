# A script: writes the file FROM to TO as the elements of a C array.
file(READ "${FROM}" digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE "${TO}" "${bytes}\n")
