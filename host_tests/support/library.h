#pragma once

#include <filesystem>

// The folder of the running program.
std::filesystem::path program_folder();

// The library under test: the one that GRAFT_LIBRARY names, or the one beside the program.
std::filesystem::path library_path();

// Whether that is the 32-bit or the isolated DLL.
bool is_proxy();

void* open_module(const std::filesystem::path& path);
void close_module(void* module);
bool is_loaded(const std::filesystem::path& path);

// Memory that ends just before a page which cannot be touched. It is never freed.
unsigned char* bytes_before_a_trap(std::size_t count);
