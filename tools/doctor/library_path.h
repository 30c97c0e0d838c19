#pragma once

#include <filesystem>

// The graft.dll or libgraft.so in the running program's own folder.
std::filesystem::path library_beside_program();
