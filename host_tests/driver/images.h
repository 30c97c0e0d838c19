// What a module is loaded from: PTX text, or a fatbin.
#pragma once

#include <cuda.h>

#include <string>

// Whether this profile's driver and GPU take the image.
CUresult check_image(const char* image);

bool is_fatbin(const char* image);

// Empty if the fatbin has none, or if this system has no library to unpack it.
std::string ptx_of_fatbin(const char* image);
