#pragma once

#include <string>

// Such as "Windows 10.0.19045".
std::string system_name();
