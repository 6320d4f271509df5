/* The one place that holds the version. The Makefile reads it for the manual and the package. */
#pragma once

#define SYSALIBI_VERSION "0.1.0"
